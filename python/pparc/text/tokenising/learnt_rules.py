"""Cutting text into words as some treebank does, learnt from its text and multiword tokens.

There are two decisions, each made by a perceptron. Within a run of characters, the first says
where tokens end: "l'" and "homme", but "aujourd'hui". The second says which words a token holds.
It chooses among the analyses that training saw for the form ("des" is an article, or "de les"),
and for a new form among the clitics that training saw on many stems ("disse-lhe").

Where a treebank often ends a word amid letters, or has spaces within words, `WordBoundaries` are
learnt as well.
"""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple, Self

import regex

from pparc.corpus.multiword import Offsets, SurfaceToken
from pparc.text.tokenising.perceptron import Options, best_option, train_perceptron
from pparc.text.tokenising.word_boundaries import WordBoundaries

# Addresses, file names and dotted names are single tokens in every language.
_ADDRESS = r"""
      (?: [a-z]{2,8}:// | www\. | mailto: )
      (?: [^\s<>"()] | \([^\s<>"()]{0,99}+\) ){0,2000} (?<=[\w/=)])
    | \w[\w.+-]{0,63}+ @ [\w-]++ (?:\.[\w-]++)*+
    | (?<!\w) (?: (?:~|\.\.?)?/ | [a-z]:\\ ) (?:[\w.-]{1,63}+[/\\])++ (?:[\w.-]{0,63}\w)?
    | (?:[\w.-]{1,63}+[/\\]){0,8} \w[\w.-]{0,63}
      \.(?: com|org|net|edu|gov|io|docx?|xlsx?|pptx?|pdf|html?|jpe?g|png|gif|txt|csv|json|ya?ml|toml
          | md|py|js|cpp|zip|gz ) \b (?: (?:\.\w++)*+ (?:/[^\s<>"()]{0,500}[\w/=])? )
"""
_ATOM = regex.compile(
    rf"{_ADDRESS} | \p{{L}}[\p{{L}}\p{{M}}\u200c\u200d]*+ | \d++ | \S\p{{M}}*+",
    regex.VERBOSE | regex.IGNORECASE,
)
_LETTER = regex.compile(r"(?:\p{Latin}\p{M}*+)++|\X")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*+")
_CHUNK = regex.compile(r"\S+")
_COMMON = 0.06  # the share of words past which a kind of boundary needs a model of its own
_LONGEST_CACHED, _MOST_CACHED = 24, 20_000
_FEWEST_STEMS = 3  # on which a clitic must have been seen
_LEAST_SHARE = 0.05  # of the forms that look as if they had it
_LONGEST_AFFIX = 6
_MOST_REPEATS = 3  # of one run of characters among the examples

Words = list[str]


class Clitics(NamedTuple):
    """The letters around a stem, and the words that they stand for."""

    prefix: str
    suffix: str
    before: tuple[str, ...]
    after: tuple[str, ...]

    def stem(self, form: str) -> str:
        return form[len(self.prefix) : len(form) - len(self.suffix)]


@dataclass(eq=False)
class LearntRules:
    joining: dict[str, int]  # the weights of the first decision
    splitting: dict[str, int]  # and of the second
    analyses: dict[str, list[Words]]  # by folded form, commonest first; [] leaves it whole
    clitics: list[Clitics]
    vocabulary: list[str]  # folded words, kept only if there are clitics
    letters: WordBoundaries | None = None  # within a run of letters
    letters_share_token: bool = False  # as Hebrew's words do, while each of Thai's is a token
    syllables: WordBoundaries | None = None  # at spaces

    def __post_init__(self) -> None:
        self._cuts: dict[str, list[Offsets]] = {}
        self._words = frozenset(self.vocabulary)
        self._by_letters: dict[tuple[str, str], list[Clitics]] = defaultdict(list)
        for rule in self.clitics:
            self._by_letters[rule.prefix, rule.suffix].append(rule)
        self._lengths = sorted({(len(rule.prefix), len(rule.suffix)) for rule in self.clitics})

    @classmethod
    def learn(
        cls, sentences: Sequence[Sequence[SurfaceToken]], lexicon: Collection[str] = ()
    ) -> Self:
        """`lexicon` has more words of the language, for boundaries amid letters."""
        rules = cls._of_clitics(sentences)
        tokens = list(chain(*sentences))
        in_tokens = [t.words for t in tokens if _is_spelt_by_letters(t)]
        in_runs = [run for sentence in sentences for run in _letter_runs(sentence)]
        for runs in in_tokens, in_runs:
            if sum(len(run) - 1 for run in runs) > _COMMON * len(tokens):
                spelt = [list(map(_LETTER.findall, run)) for run in runs]
                if any(len(word) > 1 for run in spelt for word in run):
                    rules.letters = WordBoundaries.learn(spelt, lexicon)
                    rules.letters_share_token = runs is in_tokens
        if sum(" " in token.form for token in tokens) > _COMMON * len(tokens):
            words = [[f"{s} " for s in token.form.split()] for token in tokens]
            runs_of_words = groupby(words, lambda word: word[0][0].isalnum())
            rules.syllables = WordBoundaries.learn(
                [[*run] for wanted, run in runs_of_words if wanted]
            )
        rules.joining = train_perceptron(list(_junction_examples(sentences, rules.cuts_letters)))
        return rules

    @classmethod
    def _of_clitics(cls, sentences: Sequence[Sequence[SurfaceToken]]) -> Self:
        seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for token in (token for sentence in sentences for token in sentence):
            seen[_folded(token.form)][_analysis(token)] += 1
        counts = Counter(_folded(w) for sentence in sentences for t in sentence for w in t.words)
        rules = cls({}, {}, {}, _productive_clitics(seen), [])
        analyses = {
            form: [list(words) for words, _ in found.most_common()]
            for form, found in sorted(seen.items())
            if any(found) or any(rules._fitting(form))
        }
        examples = []
        for sentence in sentences:
            forms = [token.form for token in sentence]
            for place, token in enumerate(sentence):
                form = _folded(token.form)
                # A form seen once stands in for those that training never saw.
                table = analyses.get(form) if seen[form].total() > 1 else None
                known = _AllBut(counts, Counter(map(_folded, token.words)))
                choices, options = rules._choices(forms, place, table, known)
                if len(choices) > 1 and list(_analysis(token)) in choices:
                    examples.append((options, choices.index(list(_analysis(token)))))
        vocabulary = sorted(counts) if rules.clitics else []
        return cls({}, train_perceptron(examples), analyses, rules.clitics, vocabulary)

    def tokens(self, prose: str) -> list[Offsets]:
        """Those of a paragraph."""
        tokens = []
        for match in _CHUNK.finditer(prose):
            chunk, shift = match[0], match.start()
            if (cuts := self._cuts.get(chunk)) is None:
                cuts = self._cut(chunk)
                if len(chunk) <= _LONGEST_CACHED and len(self._cuts) < _MOST_CACHED:
                    self._cuts[chunk] = cuts
            tokens += [(start + shift, end + shift) for start, end in cuts]
        return list(_joined(prose, tokens, self.syllables)) if self.syllables else tokens

    def _cut(self, chunk: str) -> list[Offsets]:
        """The tokens of a run of characters with no space in it."""
        parts = [self._segmented(a) if self.cuts_letters else [a] for a in _ATOM.findall(chunk)]
        atoms, may_join = list(chain(*parts)), set(accumulate(map(len, parts)))
        junctions = zip(accumulate(map(len, atoms)), _junctions(atoms), strict=False)
        cuts = [
            edge
            for place, (edge, options) in enumerate(junctions, 1)
            if place not in may_join or not best_option(self.joining, options)
        ]
        return list(pairwise([0, *cuts, len(chunk)]))

    def split(self, forms: Sequence[str]) -> list[Words | None]:
        """For each token of a sentence, its words if it has several."""
        found: list[Words | None] = []
        for place, form in enumerate(forms):
            table = self.analyses.get(_folded(form))
            if self.letters_share_token and not table and _LETTERS.fullmatch(form):
                words = self._segmented(form)
                found.append(words if len(words) > 1 else None)
                continue
            choices, options = self._choices(forms, place, table, self._words)
            words = choices[best_option(self.splitting, options) if options else 0]
            found.append(_in_case_of(form, words) if words else None)
        return found

    @property
    def cuts_letters(self) -> bool:
        """Whether a token may end amid letters, as it must where a script has no spaces."""
        return self.letters is not None and not self.letters_share_token

    def _segmented(self, atom: str) -> Words:
        if not (self.letters and _LETTERS.fullmatch(atom)):
            return [atom]
        units = _LETTER.findall(atom)
        edges = [0, *self.letters.cuts(units), len(units)]
        return ["".join(units[start:end]) for start, end in pairwise(edges)]

    def _fitting(self, form: str) -> Iterator[Clitics]:
        for before, after in self._lengths:
            if len(form) > before + after + 1:
                yield from self._by_letters.get((form[:before], form[len(form) - after :]), ())

    def _choices(
        self, forms: Sequence[str], place: int, table: list[Words] | None, known: Container[str]
    ) -> tuple[list[Words], Options]:
        """A token's possible analyses and, if there are several, the features of each."""
        form = _folded(forms[place])
        rules = [] if table else list(self._fitting(form))
        choices = table or [[], *([*r.before, r.stem(form), *r.after] for r in rules)]
        if len(choices) == 1:
            return choices, []
        earlier, left, right = (
            _folded(forms[i]) if 0 <= i < len(forms) else ""
            for i in (place - 2, place - 1, place + 1)
        )
        context = [
            *("", f"<{left}", f">{right}", f"<-{left[-2:]}", f"<--{left[-3:]}", f"<<{earlier}"),
            *(f"<+{left[:1]}", f">+{right[:1]}", f">-{right[-2:]}", f"^{_shape(forms[place])}"),
        ]
        if table:
            return choices, [[f"{form} {' '.join(w)} {c}" for c in context] for w in choices]
        options = [[f"known {form in known}"]]
        for rule in rules:
            stem, name = rule.stem(form), f"{rule.prefix}|{rule.suffix}|{len(rule.before)}"
            is_known = f"stem {stem in known} {form in known}"
            cues = [*context, is_known, f"#{min(len(stem), 7)}", f"+{stem[0]}", f"-{stem[-2:]}"]
            options.append([is_known, *(f"{name} {cue}" for cue in cues)])
        return choices, options


@dataclass
class _AllBut(Container[str]):
    """The words of the training set, as if one token were not in it."""

    counts: Counter[str]
    own: Counter[str]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.counts[word] > self.own[word]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().replace("’", "'")


def _analysis(token: SurfaceToken) -> tuple[str, ...]:
    return tuple(map(_folded, token.words)) if len(token.words) > 1 else ()


def _in_case_of(form: str, words: Words) -> Words:
    if "".join(words) == _folded(form) and len(form) == len(_folded(form)):
        return [form[a:b] for a, b in pairwise(accumulate(map(len, words), initial=0))]
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    return [words[0].capitalize(), *words[1:]] if form[0].isupper() else words


def _productive_clitics(seen: dict[str, Counter[tuple[str, ...]]]) -> list[Clitics]:
    stems: Counter[Clitics] = Counter()
    for form, analyses in seen.items():
        for words in filter(None, analyses):
            stem = max((word for word in words if word in form), key=len, default="")
            if len(stem) > 1:
                (prefix, _, suffix), place = form.partition(stem), words.index(stem)
                stems[Clitics(prefix, suffix, words[:place], words[place + 1 :])] += 1

    def is_productive(rule: Clitics) -> bool:
        if stems[rule] < _FEWEST_STEMS or not 0 < len(rule.prefix + rule.suffix) <= _LONGEST_AFFIX:
            return False
        alike = sum(f.startswith(rule.prefix) and f.endswith(rule.suffix) for f in seen)
        return stems[rule] >= _LEAST_SHARE * alike

    return sorted(filter(is_productive, stems))


def _is_spelt_by_letters(token: SurfaceToken) -> bool:
    return "".join(token.words) == token.form and bool(_LETTERS.fullmatch(token.form))


def _chunks(sentence: Sequence[SurfaceToken]) -> Iterator[tuple[str, ...]]:
    """The tokens of each run of characters with no space in it."""
    text = "".join(token.form + (" " if token.space_after else "\0") for token in sentence)
    return (tuple(chunk.strip("\0").split("\0")) for chunk in text.split())


def _letter_runs(sentence: Sequence[SurfaceToken]) -> Iterator[Words]:
    """Each run of letters, cut where tokens end."""
    for forms in _chunks(sentence):
        chunk, cuts = "".join(forms), list(accumulate(map(len, forms)))
        for start, end in (run.span() for run in _LETTERS.finditer(chunk)):
            edges = [start, *(cut for cut in cuts if start < cut < end), end]
            yield [chunk[a:b] for a, b in pairwise(edges)]


def _joined(prose: str, tokens: list[Offsets], syllables: WordBoundaries) -> Iterator[Offsets]:
    """The tokens, with the syllables of each word made one. No word goes past a line's end."""
    for is_word, group in groupby(tokens, lambda token: prose[token[0]].isalnum()):
        run = list(group)
        cuts: Collection[int] = range(len(run))
        if is_word:
            cuts = {0, *syllables.cuts([f"{prose[start:end]} " for start, end in run])}
            cuts |= {i for i in range(1, len(run)) if prose[run[i - 1][1] : run[i][0]] != " "}
        yield from ((run[a][0], run[b - 1][1]) for a, b in pairwise([*sorted(cuts), len(run)]))


def _shape(atom: str) -> str:
    if atom[:1].isalpha():
        return "a" if not atom[0].isupper() else "A" if len(atom) == 1 else "Aa"
    return "0" if atom[:1].isdigit() else _folded(atom[:1])


def _junctions(atoms: Sequence[str]) -> Iterator[Options]:
    """Between each two atoms, the options of cutting and of joining."""
    padded = ["", *atoms, ""]
    texts, shapes = list(map(_folded, padded)), list(map(_shape, padded))
    for place in range(len(atoms) - 1):
        (a, b, c, d), (sa, sb, sc, sd) = texts[place : place + 4], shapes[place : place + 4]
        features = [
            *(f"1 {sb} {sc}", f"2 {b} {sc}", f"3 {sb} {c}", f"4 {sa} {sb} {sc}"),
            *(f"5 {sb} {sc} {sd}", f"6 {a} {b} {sc}", f"7 {sb} {c} {d}", f"8 {a} {b} {c}"),
            *(f"9 {b} {c} {d}", f"10 {sa} {sb} {sc} {sd}", f"11 {min(len(b), 5)} {sb} {sc} {sd}"),
        ]
        yield [], features


def _may_touch(first: str, second: str) -> bool:
    return " " not in first + second and not (first[-1].isalnum() and second[0].isalnum())


def _junction_examples(
    sentences: Sequence[Sequence[SurfaceToken]], cuts_letters: bool
) -> Iterator[tuple[Options, int]]:
    chunks = Counter(chain.from_iterable(map(_chunks, sentences)))
    if sum(len(forms) > 1 for forms in chunks) < len(sentences) / 10:
        # This treebank's text has spaces around its punctuation, which real text will not.
        for tokens in sentences:
            chunks.update(
                (a.form, b.form) for a, b in pairwise(tokens) if _may_touch(a.form, b.form)
            )
    for forms, count in chunks.items():
        pieces = forms if cuts_letters else ["".join(forms)]
        atoms = [atom for piece in pieces for atom in _ATOM.findall(piece)]
        cuts = set(accumulate(map(len, forms)))
        for edge, options in zip(accumulate(map(len, atoms)), _junctions(atoms), strict=False):
            yield from [(options, int(edge not in cuts))] * min(count, _MOST_REPEATS)
