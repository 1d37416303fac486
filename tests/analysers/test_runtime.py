"""The 8-bit runtime and the decoder, against plain twins in NumPy."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import planted
import pparc
import twins
from pparc.analysers.recurrent.training import TrainableNetwork
from pparc.base import extension
from pparc.base.network_arrays import matrix_in, strings_in
from pparc.corpus.batch import Batch
from pparc.corpus.conventions import Convention, case_pps
from pparc.corpus.roles import SUPERSENSES
from pparc.corpus.sentence import word_on_cycle
from pparc.corpus.tags import WORD_CLASSES
from pparc.models.decisions import Decisions, Request
from pparc.models.training.supervision import Supervision

UD = Convention()
ODD = ["", "\0", "\ud800", "É" * 5000, "’", "ǅ", "😀", "12,5", "a b"]


def request(threads=1, pins=None):
    return Request(np.array([1.0, 0.0]), 0.5, True, True, True, pins, threads)


def with_supersenses(sentence):
    """A tool is an instrument, and a food a possession."""
    name = "Instrument" if sentence.relations[-1] == "obl" else "Possession"
    features = ["Case=Nom|Number=Sing", "Tense=Past", "Number=Sing", "_", "_", "Case=Acc"]
    marked = sentence.with_misc({4: {"Supersense": name}})
    return marked.replace(morphology=features, lemmas=[word[:3] for word in sentence.words])


@pytest.fixture(scope="module")
def knows_roles():
    train = list(map(with_supersenses, planted.sentences()))
    return planted.small_ranker(planted.vectors(), epochs=6).fit(train)


def softmax(logits):
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def twin(network, sentence):
    """The states, and each word's probabilities of heads, in floats."""
    floats = TrainableNetwork.of(network).weights
    w, tags = floats.matrices(), strings_in(network, "tag_names")
    keys, hashes = extension.models.spell(sentence.words, network)
    rows = {key.encode(): row for row, key in enumerate(strings_in(network, "keys"))}
    layer = matrix_in(network, "lexicon")[[rows.get(key, 0) for key in keys]]
    layer += w["spellings"][hashes % len(w["spellings"])].sum(axis=1)
    if sentence.tags:
        layer += w["given_tags"][list(map(tags.index, sentence.tags))]
    for name in ("lstm0", "lstm1"):
        ahead, behind = np.hsplit(twins.linear(w, name, layer), 2)
        backwards = list(twins.sweep(behind[::-1], w[f"{name}_backwards"]))[::-1]
        layer = np.hstack([list(twins.sweep(ahead, w[f"{name}_forwards"])), backwards])
    words = range(len(sentence))
    heads = [twins.pointer_probabilities(floats, "head", layer, [0, len(layer)], i) for i in words]
    return w, layer, np.array(heads)


@pytest.mark.parametrize("is_tagged", [False, True])
def test_the_network_is_its_twin_in_floats(ranker, sample, is_tagged):
    errors, same_tags = [], []
    for gold in sample[:25]:
        sentence = pparc.Sentence(gold.words, gold.tags if is_tagged else None)
        w, states, heads = twin(ranker.predictor.network, sentence)
        decisions = ranker.decide(sentence, heads=True)
        places, weights = decisions.heads
        errors += np.abs(np.take_along_axis(heads, places, 1) - weights)[:, 0].tolist()
        names = np.array(strings_in(ranker.predictor.network, "tag_names"))
        wanted = sentence.tags or names[twins.linear(w, "tags", states).argmax(axis=1)]
        same_tags += list(np.array(decisions.instances.tags) == wanted)
    assert np.mean(errors) < 0.004
    assert np.mean(same_tags) > 0.99


def test_roles_are_learnt_and_are_their_twin_in_floats(knows_roles):
    for gold in planted.sentences(10, seed=1):
        sentence = pparc.Sentence(gold.words)
        decisions = knows_roles.decide(sentence)
        ((pp,),), (found,) = decisions.attachments(), decisions.supersenses
        assert f"Supersense={SUPERSENSES[found.argmax()]}" == with_supersenses(gold).misc[3]
        w, states, _ = twin(knows_roles.predictor.network, sentence)
        joined = states[[pp.preposition - 1, pp.object - 1, pp.head - 1]].ravel()
        hidden = twins.relu(twins.linear(w, "role_hidden", joined))
        assert_allclose(found, softmax(twins.linear(w, "supersenses", hidden)), atol=0.02)


def answers(runtime, sentences, threads=1):
    columns, _ = runtime.decide(tuple(sentences), request(threads))
    found = Decisions.of(columns, request(), UD, "wide")
    weights = np.split(found.heads.weights, found.instances.starts[1:-1])
    return list(zip(found.trees, found.attachments(), map(bytes, weights), strict=True))


@pytest.mark.parametrize("kernels", extension.models.kernel_names())
def test_no_bit_depends_on_the_kernels_the_batch_or_the_threads(ranker, sample, kernels):
    words = [word for sentence in sample[:20] for word in sentence.words]
    text = [pparc.Sentence(words[:size]) for size in (*range(20), 33, 150)] + [pparc.Sentence(ODD)]
    plain, runtime = (
        extension.models.Runtime(ranker.predictor.network, WORD_CLASSES, name)
        for name in ("plain", kernels)
    )
    alone = [answers(plain, [sentence])[0] for sentence in text]
    with ThreadPoolExecutor(3) as pool:
        for together in pool.map(lambda threads: answers(runtime, text, threads), (1, 2, 5)):
            assert together == alone


def test_a_key_is_in_lower_case_with_plain_digits_and_quotes(ranker):
    words = ["The", "ÉCOLE", "Ωmega", "1,984", "n’t", "“", "😀"]
    keys, hashes = extension.models.spell(words, ranker.predictor.network)
    assert [key.decode() for key in keys] == ["the", "école", "ωmega", "0,000", "n't", '"', "😀"]
    assert hashes[0, 0] == hashes[2, 0] != hashes[1, 0]  # the shape


def test_damaged_arrays_are_refused_or_harmless(knows_roles):
    network, random, refused = knows_roles.predictor.network, np.random.default_rng(0), 0
    text = [pparc.Sentence(s.words) for s in planted.sentences(2)]
    for name, array in network.items():
        noise = np.frombuffer(random.bytes(array.nbytes), array.dtype).reshape(array.shape)
        for damaged in (array[:-1], array[..., :-1], array.astype(float), noise, array[:0]):
            try:
                runtime = extension.models.Runtime(network | {name: damaged}, {}, "plain")
            except (pparc.InputError, UnicodeDecodeError):
                refused += 1
            else:
                assert all(tree.heads.count(0) == 1 for tree, *_ in answers(runtime, text))
    assert refused > 3 * len(network)


def test_gradients(knows_roles):
    random = np.random.default_rng(0)
    data = Supervision.from_gold(pparc.extract(map(with_supersenses, planted.sentences(4))))
    fixed = {k: v for k, v in knows_roles.predictor.network.items() if not k.startswith("lexicon")}
    sizes = {"hidden": 16, "units": 16, "layers": 2}
    network = TrainableNetwork.new(data, fixed, knows_roles.predictor.inputs, sizes, random)
    network.weights.values += twins.floats(random, len(network.weights.values), scale=0.1)
    objective = network.objective(data, UD, dropout=0.2, tag_dropout=0.3)
    twins.check_gradient(network.weights, objective, random)


def test_a_network_survives_its_way_to_floats_and_back(knows_roles):
    network = knows_roles.predictor.network
    trainable = TrainableNetwork.of(network)
    for name, array in trainable.arrays(trainable.weights.values).items():
        assert_allclose(array, network[name], rtol=1e-5, atol=1e-9, err_msg=name)


def decoded(sentence, arcs, relations, names, convention=UD, prepositions=None, pins=None):
    """From an n × n table of arcs, and each word's logits of relations."""
    prepositions = np.full(len(arcs), -9) if prepositions is None else prepositions
    scores = [np.float32(part) for part in (prepositions, arcs, relations)]
    scheme = names, convention.flags, WORD_CLASSES
    columns = extension.models.decode((sentence,), scores, request(pins=pins), *scheme)
    return Decisions.of(columns, request(), convention, "wide")


@pytest.mark.parametrize("seed", range(60))
def test_the_tree_is_the_best_that_enumeration_finds(seed):
    random, n = np.random.default_rng(seed), seed % 5 + 1
    arcs, pins = np.log(softmax(3 * random.normal(size=(n, n)))), np.full(n, -1, np.int32)
    if seed % 2 and n > 1:
        pins[0] = random.choice([0, *range(2, n + 1)])
    trees = [
        list(heads)
        for heads in itertools.product(range(n + 1), repeat=n)
        if heads.count(0) == 1 and not word_on_cycle(heads) and pins[0] in (-1, heads[0])
    ]
    best = max(
        trees, key=lambda heads: sum(arcs[i, h - 1 if h else i] for i, h in enumerate(heads))
    )
    (tree,) = decoded(pparc.Sentence(["x"] * n), arcs, [], [], pins=pins).trees
    assert (tree.heads, tree.relations) == (best, ["dep" if head else "root" for head in best])


@pytest.mark.parametrize("seed", range(20))
def test_no_exchange_of_one_head_improves_a_tree_of_nested_cycles(seed):
    """Near words attract each other, so cycles form and then join into larger ones."""
    random, n = np.random.default_rng(seed), 40
    distances = np.abs(np.arange(n) - np.arange(n)[:, None]) + 5 * np.eye(n)
    arcs = np.log(softmax(random.normal(size=(n, n)) - np.sqrt(distances) * 2))
    heads = decoded(pparc.Sentence(["x"] * n), arcs, [], []).trees[0].heads
    assert heads.count(0) == 1 and not word_on_cycle(heads)
    for word, head in itertools.product(range(n), range(1, n + 1)):
        if heads[word] and arcs[word, head - 1] > arcs[word, heads[word] - 1] + 1e-5:
            assert word_on_cycle([*heads[:word], head, *heads[word + 1 :]])


@pytest.mark.parametrize("scheme", ["ud", "sud"])
def test_sure_scores_give_a_treebanks_own_pps(data, scheme):
    treebank = pparc.read_treebank(data / "ud" / f"fr_sequoia-{scheme}-dev.conllu")
    convention = Convention("ud" if scheme == "ud" else "preposition")
    names = sorted({relation for sentence in treebank for relation in sentence.relations})
    for gold in treebank:
        wanted = [pp for pp in case_pps(gold, convention) if pp.head]
        arcs = 30 * np.eye(len(gold))[Supervision.from_gold(bare(gold)).heads.places[:, 0]] - 30
        relations = 30 * (np.array(gold.relations)[:, None] == names)
        prepositions = np.full(len(gold), -9)
        prepositions[[pp.preposition - 1 for pp in wanted]] = 9
        found = decoded(gold.blind(), arcs, relations, names, convention, prepositions)
        assert [pp[:3] for pp in found.attachments()[0]] == sorted(wanted, key=lambda pp: pp[1])


def bare(sentence):
    return pparc.Instances.none_in(Batch([sentence]))


def test_a_head_may_be_any_distance_away():
    n = 60
    arcs = np.full((n, n), -30.0)
    arcs[:, 0], arcs[n - 2] = 0, np.eye(n)[n - 1] * 30 - 30
    prepositions = np.eye(n)[n - 2] * 18 - 9
    found = decoded(pparc.Sentence(["x"] * n), arcs, [], [], prepositions=prepositions)
    assert [pp[:3] for pp in found.attachments()[0]] == [(1, n - 1, n)]
