"""The learnt tokenisers in plain Python, with each feature spelt out. Text must be in NFC."""

import unicodedata
from itertools import accumulate, pairwise

import regex

POINTS = regex.compile(r"[[\u0590-\u06ff]&&\p{M}]|\u0640", regex.V1)
PLAIN_FORMS = str.maketrans("`´‘׳“”״־ٱ", "''''\"\"\"-ا")
LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*+")
ATOM = regex.compile(rf"{LETTERS.pattern}|\d++|\S\p{{M}}*+")
LETTER = regex.compile(r"(?:\p{Latin}\p{M}*+)++|\X")


def hashed(text):
    total = 0
    for character in text:
        total = (total * 0x9E3779B97F4A7C15 + ord(character)) % 2**64
    return (total ^ total >> 32) * 0xD6E8FEB86659FD93 % 2**64 >> 32 or 1


def lookup(table):
    """A function from a string to its value in a stored table, of any release."""
    if isinstance(table, list):
        table = dict.fromkeys(table, 1)
    if isinstance(table, dict):
        return lambda text: table.get(text, 0)
    gaps, numbers = table.T.copy().view("<u4").T.tolist()
    values = (-(n // 2) if n % 2 else n // 2 for n in numbers)
    by_hash = dict(zip(accumulate(gaps), values, strict=True))
    return lambda text: by_hash.get(hashed(text), 0)


def fold(text, spelling=True):
    text = text.lower().replace("’", "'")
    return POINTS.sub("", text).translate(PLAIN_FORMS) if spelling else text


def digits(*numbers):
    return "".join(chr(ord("0") + number) for number in numbers)


def script(text):
    return "" if text[0] in "\"'-" else unicodedata.name(text[0])[:3]


def shape(atom):
    if atom[:1].isalpha():
        return "a" if not atom[0].isupper() else "A" if len(atom) == 1 else "Aa"
    return "0" if atom[:1].isdigit() else atom[:1]


class Run:
    """The features of a run of letters or syllables."""

    def __init__(self, units, before, after, vocabulary, lexicon):
        self.units, self.size, self.before, self.after = units, len(units), before, after
        self.vocabulary, self.lexicon = vocabulary, lexicon

    def unit(self, i):
        return "^" if i < 0 else "$" if i >= self.size else self.units[i]

    def script(self, i):
        return script(self.unit(i))

    def text(self, start, end):
        return "".join(self.units[max(start, end - 10) : end])

    def traits(self, start, end):
        fits = 0 <= start < end <= self.size and end - start <= (14 if end == self.size else 10)
        value = self.lexicon("".join(self.units[start:end])) if fits else 0
        return [value >> 4 * i & 15 for i in range(7)]

    def is_listed(self, which, start, end):
        if not (0 <= start < end <= self.size and end - start <= 10):
            return False
        return bool(self.traits(start, end)[0] if which else self.vocabulary(self.text(start, end)))

    def longest(self, which, start):
        return max(n for n in range(11) if not n or self.is_listed(which, start, start + n))

    def junction(self, at):
        a, b, c, d, e, f = map(self.unit, range(at - 3, at + 3))
        rest = self.text(at, self.size) if self.size - at <= 3 else ""
        grams = b, c, d, e, b + c, c + d, d + e, a + b + c, b + c + d, c + d + e, d + e + f
        yield from (f"{number} {gram}" for number, gram in enumerate(grams))
        yield "12 " + " ".join(map(self.script, range(at - 2, at + 2)))
        yield from (f"17 {rest}", f"18 {c} {rest}")
        for which in 0, 1:
            earlier = range(max(at - 10, 0), at)
            ending = max([0, *(at - s for s in earlier if self.is_listed(which, s, at))])
            crossing = max([0, *(n for s in earlier if s + (n := self.longest(which, s)) > at)])
            cues = [str(min(n, 5)) for n in (ending, self.longest(which, at), crossing)]
            yield from (f"{n} {x}" for n, x in enumerate([*cues, " ".join(cues)], 20 + 8 * which))
        left, across, right = (self.traits(s, s + 2) for s in (at - 2, at - 1, at))
        for i in range(3):
            yield from ("p" + digits(i, across[i]), "q" + digits(i, left[i], across[i]))
            yield "r" + digits(i, across[i], right[i])
        w, x, y, z = (self.traits(s, s + 1)[5:] for s in range(at - 2, at + 2))
        yield from ("j" + digits(*x), "k" + digits(*y), "l" + digits(x[0], y[0]))
        yield from ("m" + digits(w[0], x[0], y[0]), "n" + digits(x[0], y[0], z[0]))
        if at <= 2:
            contexts = f"<{self.before} ", f"[{self.before[0]}", f"]{self.before[-1]}"
            yield from (context + self.text(0, at) for context in contexts)
        if self.size - at <= 2:
            yield f">{self.after} {rest}"
        if any(self.traits(0, self.size)):
            is_early = at <= self.size - at
            longer = self.traits(at - 1 if is_early else 0, self.size)
            shorter = self.traits(at, self.size) if is_early else self.traits(0, at)
            for i in range(7):
                name = digits(i, is_early) + (c if is_early else d)
                yield from (f"s{name}{digits(longer[i])}", f"t{name}{digits(shorter[i])}")
                yield "u" + digits(i, is_early, longer[i] - shorter[i])

    def joining(self, previous, start, at):
        word, length, d = self.text(start, at), at - start, self.unit(at)
        short = word if length < 3 else ""
        yield f"11 {self.script(at - 1)} {self.script(at)} {min(length, 5)}"
        yield from (f"13 {word}", f"14 {word} {d}", f"15 {word} {d}{self.unit(at + 1)}")
        yield f"16 {self.text(previous, start) if start else '^'} {word}"
        yield f"19 {short} {start == 0} {min(self.size - at, 7)}"
        for which in 0, 1:
            known = self.is_listed(which, start, at)
            going_on = min(max(self.longest(which, start) - length, 0), 4)
            rests = " ".join(str(self.is_listed(which, s, self.size)) for s in (start, at))
            cues = [
                f"{known} {going_on} {min(length, 4)}",
                f"{going_on} {min(self.longest(which, at), 5)}",
                *(f"{rests} {known}", f"{rests} {short}"),
            ]
            yield from (f"{number} {cue}" for number, cue in enumerate(cues, 24 + 8 * which))

    def word(self, previous, start, end):
        length, known = min(end - start, 5), self.is_listed(0, start, end)
        yield "a" + self.text(start, end)
        yield from (f"b{self.unit(start)}{length}", f"c{self.unit(end - 1)}{length}")
        yield "d" + digits(length, known, (start == 0) + 2 * (end == self.size))
        yield "e" + digits(length, known, min(start - previous, 3))
        yield f"f{self.script(start)}{self.script(end - 1)}{digits(length, known)}"
        if any(traits := self.traits(start, end)):
            yield from ("g" + digits(i, trait, length, known) for i, trait in enumerate(traits))
            yield "h" + digits(traits[0] > 0, traits[1], min(length, 3))
            yield from ("i" + digits(*traits[1:3]), "o" + digits(*traits[5:], min(length, 2)))


class Boundaries:
    def __init__(self, stored):
        self.weight, self.beam = lookup(stored.weights), stored.beam
        self.lists = lookup(stored.vocabulary), lookup(stored.lexicon)

    def cuts(self, units, text, start, end):
        """The indices of the units that begin a word, and then their number."""
        before = regex.search(r"(?r)([\p{L}\p{M}]+|.?) ?$", text[:start])[1]
        after = regex.match(r" ?([\p{L}\p{M}]+|.?)", text[end:])[1]
        sides = (fold(s) if LETTERS.match(s) else shape(s) or "\0" for s in (before, after))
        run = Run(list(map(fold, units)), *sides, *self.lists)
        beam = [(0, (0, 0))]  # each with its score, and its cuts
        for at in range(1, run.size + 1):
            ended = [(s + self.score(run.word(*c[-2:], at)), (*c, at)) for s, c in beam]
            best = max(ended, key=lambda each: each[0])
            if at == run.size:
                break
            junction = self.score(run.junction(at))
            beam = [(s + junction + self.score(run.joining(*c[-2:], at)), c) for s, c in beam]
            beam = sorted([*beam, best], key=lambda h: (-h[0], -h[1][-1]))[: self.beam]
        return best[1][2:]

    def words(self, text, start, end):
        units = LETTER.findall(text[start:end])
        edges = pairwise([0, *self.cuts(units, text, start, end)])
        return ["".join(units[first:last]) for first, last in edges]

    def score(self, features):
        return sum(map(self.weight, features))


class Twin:
    """Cuts one sentence that has no addresses and no full stops."""

    def __init__(self, rules):
        self.rules = rules
        self.joining, self.splitting = lookup(rules.joining), lookup(rules.splitting)
        self.count = lookup(rules.vocabulary)
        self.letters = rules.letters and Boundaries(rules.letters)

    def fold(self, text):
        return fold(text, self.rules.folds_spelling)

    def __call__(self, text):
        spans = [span for chunk in regex.finditer(r"\S+", text) for span in self.tokens(chunk)]
        forms = [text[start:end] for start, end in spans]
        return [w for i, span in enumerate(spans) for w in self.words(text, span, forms, i)]

    def tokens(self, chunk):
        parts = [
            self.letters.words(chunk.string, *atom.span())
            if self.rules.cuts_letters and LETTERS.match(atom[0])
            else [atom[0]]
            for atom in ATOM.finditer(chunk.string, *chunk.span())
        ]
        atoms, may_join = sum(parts, []), set(accumulate(map(len, parts)))  # noqa: RUF017
        edges = list(accumulate(map(len, atoms), initial=chunk.start()))
        padded = ["", *atoms, ""]
        return pairwise(
            edge
            for i, edge in enumerate(edges)
            if i not in may_join or i == len(atoms) or not self.joins(padded[i - 1 : i + 3])
        )

    def joins(self, atoms):
        a, b, c, d = map(self.fold, atoms)
        sa, sb, sc, sd = (
            self.fold(s) if len(s := shape(x)) == 1 and not s.isalpha() else s for x in atoms
        )
        xb, xc, xd = (
            script(atom) if regex.match(r"[\p{Lo}\p{Lm}]", atom) else own
            for atom, own in zip((b, c, d), (sb, sc, sd), strict=True)
        )
        features = [
            *(f"1 {sb} {sc}", f"2 {b} {sc}", f"3 {sb} {c}", f"4 {sa} {sb} {sc}"),
            *(f"5 {sb} {sc} {sd}", f"6 {a} {b} {sc}", f"7 {sb} {c} {d}", f"8 {a} {b} {c}"),
            *(f"9 {b} {c} {d}", f"10 {sa} {sb} {sc} {sd}", f"11 {min(len(b), 5)} {sb} {sc} {sd}"),
            *(f"12 {sa} {sb} {sc}{min(len(c), 5)}", f"13 {sb} {sc}{sd}{min(len(d), 5)}"),
            *(f"14 {xb} {xc}", f"15 {xb} {xc} {xd}", f"16 {b[-1]} {sc}"),
        ]
        return sum(map(self.joining, features)) > 0

    def words(self, text, span, forms, place):
        """In lower case, unless the token stays whole or is cut amid its letters."""
        rules, form = self.rules, self.fold(forms[place])
        seen = rules.analyses.get(form)
        if rules.letters_share_token and not seen and not rules.clitics:
            return self.letters.words(text, *span) if form[0].isalpha() else [forms[place]]
        earlier, left, right = (
            self.fold(forms[i]) if 0 <= i < len(forms) else ""
            for i in (place - 2, place - 1, place + 1)
        )
        context = [
            *("", f"<{left}", f">{right}", f"<-{left[-2:]}", f"<--{left[-3:]}", f"<<{earlier}"),
            *(f"<+{left[:1]}", f">+{right[:1]}", f">-{right[-2:]}", f"^{shape(forms[place])}"),
        ]
        if seen:
            options = [(w, [f"{form} {' '.join(w)} {cue}" for cue in context]) for w in seen]
        else:
            options = [([], [f"known {self.count(form) > 0}"]), *self.clitics(form, context)]
        return max(options, key=lambda o: sum(map(self.splitting, o[1])))[0] or [forms[place]]

    def clitics(self, form, context):
        shortest_first = sorted(self.rules.clitics, key=lambda r: (len(r.prefix), len(r.suffix)))
        for prefix, suffix, before, after in shortest_first:
            stem = form[len(prefix) : len(form) - len(suffix)]
            if len(stem) > 1 and prefix + stem + suffix == form:
                known = f"stem {self.count(stem) > 0} {self.count(form) > 0}"
                cues = [*context, known, f"#{min(len(stem), 7)}", f"+{stem[0]}", f"-{stem[-2:]}"]
                features = [f"{prefix}|{suffix}|{len(before)} {cue}" for cue in cues]
                yield [*before, stem, *after], [known, *features]
