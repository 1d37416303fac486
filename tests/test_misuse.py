"""Every argument of the public calls is given values of the wrong type, one argument at a time."""

import ast
import inspect
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import pparc
from trees import soup

WRONG = [None, "soup", Path("soup"), 2.5, ["soup"], [["soup"]], [2.5], soup(), object()]
# Each call has arguments of the right types, from the fixture `given`. Slow ones are given no data.
CALLS = """
    Sentence(words)
    Convention()
    Vectors(words, matrix)
    vectors.rows(words)
    vectors.lookup(words)
    vectors.coverage(words)
    vectors.subset(words)
    vectors.save(out)
    Lexicon("mine", entries)
    Enrichment("pos")
    Enrichment("pos").fit(instances)
    TokenStates(2)
    TokenStates(2).states([])
    load_vectors(vector_file)
    save_vectors(vectors, out)
    train_vectors([], 2)
    reduce_dimensions(vectors, 1)
    concatenate_vectors([vectors])
    read_clusters(cluster_file)
    read_treebank(treebank)
    iter_treebank(treebank)
    read_data(treebank)
    write_treebank(trees, out)
    write_instances(instances, out)
    read_taught(taught_file)
    read_corrections(treebank, model)
    extract(trees)
    instances.split()
    Instances.concatenate([instances])
    to_conllu(trees[0])
    from_conllu(to_conllu(trees[0]))
    tokenize("A text.")
    Tokenizer.learn(trees)
    Tagger(epochs=1)
    Tagger(epochs=1).fit(trees)
    tagger.tag(trees)
    tagger.score(trees)
    Closest(tagger=False).fit(tuples, tuples)
    HPCD(vectors).fine_tune(trees)
    model.attach(trees)
    model.decide(trees)
    model.tag(trees)
    model.predict(instances)
    model.predict_proba(instances)
    model.score(instances)
    Scorer("hpcd", 2)
    load(model_file)
    load_model(model_file)
    load_parser(parser_file)
    attach("Soup with a spoon.", model)
    attach_many(["Soup with a spoon."], model)
    teach(model, trees, out)
    PPArcHook(model)
    StackHook(model)
    hook.features(trees)
    hook.arcs(trees)
    hook.matrix(trees[0])
    hook.cross_fit(trees)
    Parser()
    new_parser().fit(trees, trees)
    parser.parse(trees)
    parser.iter_parse(trees)
    parser.with_hooks([])
    repair(trees, model)
    tune_repair_weight(trees, trees, model)
    audit(trees, model)
    score(trees, trees)
    compare(trees, trees, trees)
    evaluate(model, trees)
    compare_models(model, model, trees)
    evaluate_from_text(model, trees)
    run_experiment(trees, trees, [], model=model, parser=new_parser())
"""


@pytest.fixture(scope="module")
def given(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("misuse")
    files = ("out", "treebank", *(f"{x}_file" for x in ("vector", "cluster", "taught", "model")))
    g = SimpleNamespace(**{name: folder / name for name in (*files, "parser_file")})
    g.trees, g.words, g.matrix, g.entries = sample[:4], ["a", "b"], np.eye(2), {"a": ["b"]}
    g.vectors, g.instances = pparc.Vectors(g.words, g.matrix), pparc.extract(g.trees)
    g.tagger = pparc.Tagger(epochs=1, threads=1).fit(g.trees)
    g.model = pparc.Closest(tagger=g.tagger).fit(sample[4:12])
    g.new_parser = lambda: pparc.Parser(order=1, epochs=1, bits=12, threads=1)
    g.parser, g.hook = g.new_parser().fit(g.trees, g.trees), pparc.PPArcHook(g.model)
    pparc.write_treebank(g.trees, g.treebank)
    pparc.save_vectors(g.vectors, g.vector_file)
    pparc.teach(g.model, g.trees, g.taught_file)
    g.out.write_text("1 ate soup with spoon V\n2 ate soup of peas N\n")
    g.tuples = pparc.read_data(g.out)
    g.cluster_file.write_text("soup 01\n")
    g.model.save(g.model_file)
    g.parser.save(g.parser_file)
    return {name: getattr(pparc, name) for name in pparc.__all__} | vars(g)


def may_be_none(parameter):
    return parameter.default is None or isinstance(parameter.default, bool)


def escaped(function, arguments):
    """The exception that the call raises, if it is not one of ours."""
    try:
        result = function(**arguments)
        if isinstance(result, Iterator):
            list(result)
    except pparc.PparcError:
        pass
    except Exception as error:
        return error
    return None


@pytest.mark.parametrize("call", [line.strip() for line in CALLS.strip().splitlines()])
def test_a_wrong_argument_gives_one_of_our_errors(call, given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore", pparc.PparcWarning)
    node = ast.parse(call, mode="eval").body
    callee = ast.unparse(node.func)
    signature = inspect.signature(eval(callee, given))
    node.func = ast.Name("bind")
    valid = eval(ast.unparse(node), given | {"bind": signature.bind}).arguments
    faults = {
        f"{name}={value!r:.20}: {error!r:.80}"
        for name, parameter in signature.parameters.items()
        for value in WRONG
        if value is not None or not may_be_none(parameter)
        if (error := escaped(eval(callee, given), valid | {name: value}))
    }
    assert not faults, "\n".join(sorted(faults))


@pytest.mark.parametrize(
    "call",
    [
        'load_vectors(vector_file, words="soup")',
        'Vectors("ab", matrix)',
        'vectors.rows("soup")',
        'vectors.lookup("soup")',
        'vectors.subset("soup")',
        'Sentence("ab")',
        'Sentence(words, tags="NV")',
        'trees[0].with_misc({}, drop="Key")',
        'Enrichment("pos").fit(instances, "soup")',
        'Lexicon("mine", entries).subset("soup")',
        'train_vectors(["a text"])',
        'list(attach_many("A text.", model))',
        'write_treebank("", out)',
    ],
)
def test_a_string_is_not_read_as_its_letters(call, given):
    with pytest.raises(pparc.InputError):
        eval(call, given)


def test_the_error_names_the_argument_and_what_it_takes():
    message = r"load_vectors: `words` cannot be 'soup'; give a list \(each item a string\) or None"
    with pytest.raises(pparc.InputError, match=message):
        pparc.load_vectors("vectors.bin", words="soup")
