"""The Universal Dependencies treebanks under `PPARC_DATA`, each as a training, dev and test set.

Most treebanks have no training file here, so their dev files teach too, and a small dev set is held
out from the end. A treebank is named as its files are, such as `de_gsd`.
"""

import functools
import os
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

import pparc
from common import data

# Their licences do not fit that of the weights, so they only test. `ar` is Arabic PADT.
UNSHAREABLE = ("ar", "fr_sequoia")
# Each has only a test file, which is used for learning.
ONLY_FOR_LEARNING = ("ar_pud", "zh_cfl", "zh_hk")
# Their test files are in no published mean, so that the means of all releases can be compared.
_NOT_IN_THE_MEAN = ("be_hse", "fr_parisstories", "it_twittiro", "pt_gsd", "ro_simonero", "zh_gsd")

_HINDI_TEST_SENTENCES = 200  # at the end of its one file
_DEV_WORDS, _LARGEST_DEV_SHARE = 3000, 0.1

Treebank = list[pparc.Sentence]


@functools.cache
def files() -> dict[str, dict[str, Path]]:
    """For each treebank, the file of each split that it has, in `ud` or in `ud-many`."""
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    for path in sorted(Path(os.environ["PPARC_DATA"]).glob("ud*/*-ud-*.conllu*")):
        name, _, split = path.name.partition(".")[0].split("-")
        found[name][split] = path
    return dict(sorted(found.items()))


def language_of(name: str) -> str:
    return name.partition("_")[0]


def trained_treebanks() -> list[str]:
    return [name for name in files() if name not in UNSHAREABLE]


def tested_treebanks() -> list[str]:
    """Those of the model card's table."""
    left_out = ONLY_FOR_LEARNING + _NOT_IN_THE_MEAN
    return [name for name, splits in files().items() if "test" in splits and name not in left_out]


def training_set(name: str) -> Treebank:
    if name == "en_ewt":
        return list(data(files()[name]["train"]))
    held_out = set(map(id, dev_set(name)))
    return [s for part in _for_learning(name) for s in part if id(s) not in held_out]


def dev_set(name: str) -> Treebank:
    """About 3,000 words from the end of the dev file, or else of the training file."""
    if name == "en_ewt":
        return list(data(files()[name]["dev"]))
    parts = _for_learning(name)
    if name == "zh_gsd":  # It has the sentences of `zh_gsdsimp`, in traditional script.
        wanted = {s.sent_id for s in dev_set("zh_gsdsimp")}
        return [s for s in parts[-1] if s.sent_id in wanted]
    words = min(_DEV_WORDS, _LARGEST_DEV_SHARE * sum(len(s) for part in parts for s in part))
    count = bisect_right(list(accumulate(map(len, reversed(parts[-1])))), words)
    return parts[-1][len(parts[-1]) - count :]


def test_set(name: str) -> Treebank:
    if name in ONLY_FOR_LEARNING or "test" not in files()[name]:
        return []
    return list(data(files()[name]["test"])[-_HINDI_TEST_SENTENCES if name == "hi_pud" else 0 :])


def _for_learning(name: str) -> list[Treebank]:
    """The sentences that are not for testing, file by file."""
    splits = files()[name]
    if name == "hi_pud":
        return [data(splits["test"])[:-_HINDI_TEST_SENTENCES]]
    if name == "ar_pud":  # It translates the same sentences as `hi_pud`.
        hindi_test = {s.sent_id for s in test_set("hi_pud")}
        return [[s for s in data(splits["test"]) if s.sent_id not in hindi_test]]
    if name in ONLY_FOR_LEARNING:
        return [data(splits["test"])]
    return [data(splits[split]) for split in ("train", "dev") if split in splits]
