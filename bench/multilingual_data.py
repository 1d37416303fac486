"""The gold trees that the multilingual models learn from, made valid and alike, and sampled."""

import functools
import json
from collections import defaultdict
from collections.abc import Container
from importlib import resources

import numpy as np

import pparc
from pparc.corpus.conventions import Convention, base_relation, case_pps
from streusle import ewt_with_supersenses
from ud_treebanks import Treebank, dev_set, language_of, trained_treebanks, training_set

LONGEST_SENTENCE, MOST_PASSES = 70, 6
DEV_SENTENCES = 20  # of each treebank
# It marks few of the features and lemmas that the other treebank of its language does.
WITHOUT_MORPHOLOGY = ("pt_gsd",)
# A language's share of the words grows as the root of its gold words. It is larger for those that
# have no near relative here, and smaller for those that have few adpositions.
SHARES = {
    **dict.fromkeys(["ar", "he", "hi", "zh"], 1.5),
    **dict.fromkeys(["fi", "ko", "tr", "ug"], 0.65),
}
# These mark an oblique in UD's guidelines for Chinese. The GSD treebanks often make them verbs.
CHINESE_PREPOSITIONS = frozenset("在从從于於以对對向由")


@functools.cache
def by_language() -> dict[str, Treebank]:
    pools: dict[str, Treebank] = defaultdict(list)
    for name in trained_treebanks():
        trees = ewt_with_supersenses("train") if name == "en_ewt" else _all_but_dev(name)
        pools[language_of(name)] += _prepared(name, trees)
    return pools


def all_trees() -> Treebank:
    return [sentence for pool in by_language().values() for sentence in pool]


def dev_trees() -> Treebank:
    """The last sentences of each dev set, which are all that no multilingual model has seen."""
    return [
        s for name in trained_treebanks() for s in _prepared(name, dev_set(name)[-DEV_SENTENCES:])
    ]


def _all_but_dev(name: str) -> Treebank:
    return training_set(name) + dev_set(name)[:-DEV_SENTENCES]


def sample(words: int, seed: int, languages: Container[str] | None = None) -> Treebank:
    """Each language's share of about so many words."""
    random = np.random.default_rng(seed)
    pools = {
        code: pool for code, pool in by_language().items() if not languages or code in languages
    }
    shares = {code: SHARES.get(code, 1) * sum(map(len, pools[code])) ** 0.5 for code in pools}
    unit = words / sum(shares.values())
    return [s for code in pools for s in _drawn(pools[code], unit * shares[code], random)]


def _drawn(pool: Treebank, words: float, random: np.random.Generator) -> Treebank:
    """Sentences that are dense in PPs come first, and repeats only after all the others."""
    pool = [s for s in pool if len(s) <= LONGEST_SENTENCE]
    density = np.array([(len(case_pps(s, Convention())) + 0.2) / (len(s) + 5) for s in pool])
    chances = density**2 / np.sum(density**2)
    passes = [random.choice(len(pool), len(pool), False, chances) for _ in range(MOST_PASSES)]
    drawn = [pool[i] for i in np.concatenate(passes)]
    return drawn[: np.searchsorted(np.cumsum(list(map(len, drawn))), words)]


def _prepared(name: str, trees: Treebank) -> Treebank:
    """Fine tags go, since each treebank has its own. So does what UD's validator now refuses."""
    language, prepared = language_of(name), []
    has_morphology = name not in WITHOUT_MORPHOLOGY and any(s.morphology for s in trees)
    for tree in trees:
        tree = _with_chinese_prepositions(tree) if name.startswith("zh_gsd") else tree
        cells = zip(tree.tags, tree.morphology or ["_"] * len(tree), strict=True)
        prepared.append(
            tree.replace(
                fine_tags=None,
                relations=[_valid_relation(language, relation) for relation in tree.relations],
                morphology=[_valid_features(language, *c) for c in cells]
                if has_morphology
                else None,
                lemmas=None if name in WITHOUT_MORPHOLOGY else tree.lemmas,
            )
        )
    return list(pparc.in_language(prepared, language))


def _with_chinese_prepositions(tree: pparc.Sentence) -> pparc.Sentence:
    """A preposition that heads a clause of just its object becomes that object's `case`."""
    tags, heads, relations = list(tree.tags), list(tree.heads), list(tree.relations)
    for word, form in enumerate(tree.words):
        below = [i for i, head in enumerate(heads) if head == word + 1 and relations[i] != "punct"]
        is_verb = form in CHINESE_PREPOSITIONS and (tags[word], relations[word]) == (
            "VERB",
            "advcl",
        )
        if is_verb and [relations[i] for i in below] == ["obj"]:
            (noun,), above = below, heads[word]
            heads = [noun + 1 if head == word + 1 else head for head in heads]
            heads[noun], relations[noun] = above, "obl"
            tags[word], heads[word], relations[word] = "ADP", noun + 1, "case"
    return tree.replace(tags=tags, heads=heads, relations=relations)


@functools.cache
def _validators_table(name: str, key: str) -> dict:
    return json.loads((resources.files("udtools") / "data" / f"{name}.json").read_bytes())[key]


@functools.cache
def _valid_relation(language: str, relation: str) -> str:
    entry = _validators_table("deprels", "deprels")[language].get(relation, {})
    return relation if entry.get("permitted") else base_relation(relation)


@functools.cache
def _valid_features(language: str, tag: str, cell: str) -> str:
    def is_valid(item: str) -> bool:
        name, _, values = item.partition("=")
        entry = _validators_table("feats", "features")[language].get(name, {})
        allowed = entry.get("byupos", {}).get(tag, {})
        return bool(entry.get("permitted")) and all(map(allowed.get, values.split(",")))

    return "|".join(filter(is_valid, cell.split("|"))) or "_"
