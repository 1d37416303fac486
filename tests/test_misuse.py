"""The mistakes in calling the API that would otherwise give a wrong result, or a riddle."""

import numpy as np
import pytest

import pparc


@pytest.fixture(scope="module")
def given(sample, tmp_path_factory):
    folder, words, trees = tmp_path_factory.mktemp("misuse"), ["a", "b"], sample[:4]
    vectors = pparc.Vectors(words, np.eye(2))
    pparc.save_vectors(vectors, folder / "vectors")
    return {name: getattr(pparc, name) for name in pparc.__all__} | {
        "words": words,
        "trees": trees,
        "vectors": vectors,
        "instances": pparc.extract(trees),
        "model": pparc.Closest().fit(trees),
        "vector_file": folder / "vectors",
        "out": folder / "out",
    }


@pytest.mark.parametrize(
    "call",
    [
        'load_vectors(vector_file, words="soup")',
        'Vectors("ab", vectors.matrix)',
        'vectors.rows("soup")',
        'vectors.lookup("soup")',
        'vectors.subset("soup")',
        'Sentence("ab")',
        'Sentence(words, tags="NV")',
        'trees[0].with_misc({}, drop="Key")',
        'Enrichment("pos").fit(instances, "soup")',
        'Lexicon("mine", {"a": ["b"]}).subset("soup")',
        'train_vectors(["a text"])',
        'list(attach_many("A text.", model))',
        'write_treebank("", out)',
    ],
)
def test_a_string_is_not_read_as_its_letters(call, given):
    with pytest.raises(pparc.InputError):
        eval(call, given)


@pytest.mark.parametrize(
    "call",
    [
        "model.attach({})",
        "model.decide({})",
        "model.tag({})",
        "Closest().fit({})",
        "extract({})",
        "PPArcHook(model).features({})",
        "write_treebank({}, out)",
    ],
)
@pytest.mark.parametrize("mistake", ['"train.conllu"', '["A text."]', '[["A", "text"]]'])
def test_a_path_or_a_text_is_refused_where_sentences_are_expected(call, mistake, given):
    with pytest.raises(pparc.InputError, match=r"[Ss]entence"):
        eval(call.format(mistake), given)
