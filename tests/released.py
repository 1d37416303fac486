"""What the stored files in `tests/formats` decide, in the form that is kept beside them."""

from pathlib import Path

import numpy as np

import pparc

FOLDER = Path(__file__).parent / "formats" / "1"


def sentences():
    return pparc.read_treebank(FOLDER / "sentences.conllu")


def decisions(content):
    """What a model, hook, tagger or parser says of `sentences`, as rows of numbers or strings."""
    given = [sentence.blind() for sentence in sentences()]
    bare = [pparc.Sentence(sentence.words) for sentence in given]
    if isinstance(content, pparc.Tagger):
        return [[*s.tags, *s.fine_tags] for s in content.tag(bare)]
    if isinstance(content, pparc.Parser):
        return [[*s.tags, *s.heads, *s.relations] for s in content.parse(bare)]
    if isinstance(content, pparc.Hook):
        return [rows.ravel().tolist() for rows in content.features(given)]
    if content.get_params().get("vectors").__class__ is pparc.TokenStates:
        given = [s.replace(states=token_states(s)) for s in given]
    return [
        [index, pp.preposition, pp.object, pp.object_probability, *_by_head(pp)]
        for index, found in enumerate(content.attach(given))
        for pp in found
    ]


def token_states(sentence):
    return np.sin(np.outer([len(word) + ord(word[0]) for word in sentence.words], range(1, 7)))


def _by_head(pp):
    """In the order of the sentence, since rounding may swap heads that are nearly tied."""
    return [x for pair in sorted([(pp.head, pp.probability), *pp.alternatives]) for x in pair]
