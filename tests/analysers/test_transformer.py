"""The transformer ranker, on a tiny encoder with random weights."""

import copy
import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import planted
import pparc
from pparc.analysers.labels import Labels
from pparc.analysers.transformer import pretrained
from pparc.analysers.transformer.model import TransformerModel
from pparc.base import extension, quantisation
from pparc.corpus.roles import with_supersenses
from pparc.corpus.tags import WORD_CLASSES
from pparc.models.training.supervision import Supervision, WordStates

torch = pytest.importorskip("torch")

ODD_SIZES = {"hidden_size": 21, "intermediate_size": 75, "num_attention_heads": 3}


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


def tiny_encoder(folder, kind="bert", **settings):
    import tokenizers
    import transformers

    subwords = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "##s", *planted.WORDS]
    numbers = {subword: number for number, subword in enumerate(subwords)}
    tokenizer = tokenizers.BertWordPieceTokenizer(numbers)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 3, "max_position_embeddings": 50, "initializer_range": 0.1}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(subwords), **sizes | settings)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return model


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    tiny_encoder(folder)
    return str(folder)


def untrained(encoder, **settings):
    defaults = {"epochs": 4, "batch_size": 128, "learning_rate": 3e-3, "threads": 1}
    return pparc.TransformerRanker(encoder, **defaults | settings)


@pytest.fixture(scope="module")
def model(encoder):
    return untrained(encoder).fit(map(with_role, planted.sentences()))


def with_role(sentence):
    return with_supersenses(sentence, {4: "Instrument" if sentence.heads[5] == 2 else "Ensemble"})


def role_accuracy(model):
    gold = planted.sentences(40, seed=1)
    wanted = ["means" if sentence.heads[5] == 2 else "companion" for sentence in gold]
    found = [pp.role for pps in model.attach(bare(gold)) for pp in pps if pp.preposition == 4]
    return np.mean(np.equal(found, wanted))


def bare(sentences):
    return [pparc.Sentence(sentence.words) for sentence in sentences]


def test_one_pass_gives_tags_pps_and_a_tree(model):
    gold = planted.sentences(40, seed=1)
    decisions = model.decide(bare(gold), trees=True)
    assert decisions.trees == gold
    for sentence, (pp,) in zip(gold, decisions.attachments(), strict=True):
        assert (pp.head, pp.preposition, pp.object) == (sentence.heads[5], 4, 6)
        assert pp.probability + sum(other for _, other in pp.alternatives) == pytest.approx(1)
    assert model.describe()["family"] == "analyser"
    assert role_accuracy(model) == 1


def runtime_of(encoder, kernels=None):
    """The encoder under output layers that have no labels, and whose norm only standardises."""
    from pparc.analysers.transformer.torch_modules import TrainableOutputLayers

    labels = Labels([], [], [], [], [])
    layers = TrainableOutputLayers.of(encoder.width, labels, {}, np.random.default_rng(0))
    network = encoder.arrays() | layers.arrays() | labels.arrays()
    network["convention"] = np.ones(2, np.int32)
    return extension.models.Runtime(network, WORD_CLASSES, kernels or extension.kernels())


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "odd sizes", "padding", "bfloat16", "shards", "no epsilon"]
)
def test_the_runtime_gives_the_states_that_transformers_does(kind, tmp_path):
    settings = {"padding": {"pad_token_id": 3}, "odd sizes": ODD_SIZES}.get(kind, {})
    original = tiny_encoder(tmp_path, "bert" if kind == "bert" else "roberta", **settings)
    name, config = str(tmp_path), tmp_path / "config.json"
    if kind == "bfloat16":
        original.bfloat16().save_pretrained(tmp_path)
        original.float()
    elif kind == "shards":
        (tmp_path / "model.safetensors").unlink()
        original.save_pretrained(tmp_path, max_shard_size="30KB")
    elif kind == "no epsilon":
        config.write_text(config.read_text().replace("layer_norm_eps", "unused"))
    encoder, words = pretrained.read_encoder(name, None), ["She", "ate", "soups"] * 7
    subwords, _, _, firsts, _ = extension.models.SubwordTokenizer(encoder.tokenizer).windows(
        words, 48
    )
    assert (len(subwords), firsts[:4].tolist()) == (30, [1, 2, 3, 5])
    with torch.no_grad():
        expected = original(torch.tensor(subwords)[None]).last_hidden_state[0, firsts]
    found = runtime_of(encoder).states((pparc.Sentence(words),), 1)
    assert_allclose(found, expected, atol=0.1)


@pytest.mark.parametrize("word_layers", [0, 1, 2, 3])
def test_word_layers_read_the_mean_of_each_words_subwords(word_layers, tmp_path):
    from pparc.analysers.transformer.minibatches import SubwordBatch, windows_of
    from pparc.analysers.transformer.torch_modules import TrainableEncoder

    original = tiny_encoder(tmp_path, **ODD_SIZES)
    encoder = replace(pretrained.read_encoder(str(tmp_path), None), word_layers=word_layers)
    short, long = ["soupss", "she", "forks"], ["she", "ates", "soupsss"] * 15
    windows = windows_of(encoder, [short, long, short])
    assert windows[0].words.tolist() == [0, 1, 1, 1, 2, 3, 3, 4]
    assert len(windows[1].starts) > 2
    with torch.no_grad():
        states = original.embeddings(torch.tensor(windows[0].subwords)[None].long())
        for number, layer in enumerate(original.encoder.layer):
            if number == 3 - word_layers:
                states = torch.stack([x.mean(1) for x in states.split([1, 3, 1, 2, 1], 1)], 1)
            states = layer(states)
        trainable = TrainableEncoder.of(encoder).eval()(SubwordBatch.of(windows))
    expected = states[0, [1, 2, 3] if word_layers else [1, 4, 5]]
    assert_allclose(trainable[[0, 2], :3], [expected, expected], atol=1e-4)
    found = runtime_of(encoder).states(tuple(map(pparc.Sentence, (short, long, short))), 1)
    assert_allclose(found, np.vstack([expected, trainable[1], expected]), atol=0.1)


@pytest.mark.parametrize("kernels", extension.models.kernel_names()[1:])
@pytest.mark.parametrize("is_small", [False, True])
def test_every_instruction_set_gives_the_same_bits(kernels, is_small, tmp_path):
    tiny_encoder(tmp_path, **ODD_SIZES)
    encoder = pretrained.read_encoder(str(tmp_path), None)
    encoder = replace(encoder, has_two_bit_subwords=is_small, word_layers=2 * is_small)
    sentences = (*planted.random_sentences(12, 70), pparc.Sentence(["soupss", "forks"]))
    plain = runtime_of(encoder, "plain")
    alone = np.concatenate([plain.states((sentence,), 1) for sentence in sentences])
    assert np.array_equal(runtime_of(encoder, kernels).states(sentences, 2), alone)


def test_running_agrees_with_the_network_that_trains(model, isa):
    from pparc.analysers.transformer.minibatches import SubwordBatch, windows_of
    from pparc.analysers.transformer.torch_modules import TrainableEncoder, TrainableOutputLayers

    network, encoder = model.predictor.network, model.predictor.encoder()
    labels, random = Labels.in_network(network), np.random.default_rng(0)
    words = [word for sentence in planted.sentences(12, 3) for word in sentence.words]
    windows = windows_of(encoder, [words])
    assert len(windows[0].starts) > 2
    decisions = model.decide(pparc.Sentence(words), heads=True)
    pps = torch.tensor([[pp.preposition, pp.object, pp.head] for pp in decisions.attachments()[0]])
    layers = TrainableOutputLayers.of(encoder.width, labels, network, random).eval()
    with torch.no_grad():
        states = TrainableEncoder.of(encoder).eval()(SubwordBatch.of(windows))
        expected = layers(states, torch.zeros(1, len(words)).long(), pps - 1)
        assert_allclose(
            model.states([pparc.Sentence(words)]), layers.final_norm(states)[0], atol=0.15
        )
    places, weights = decisions.heads
    arcs = np.take_along_axis(expected.arcs[0].softmax(-1).numpy(), places, 1)
    assert np.abs(arcs - weights).mean() < 0.01
    assert_allclose(decisions.supersenses, expected.supersenses.softmax(-1), atol=0.05)
    assert decisions.instances.tags == [labels.tags[i] for i in expected.tags[0].argmax(-1)]


@pytest.mark.parametrize("kind", ["whole", "changes"])
def test_a_saved_model_runs_without_pytorch(encoder, kind, tmp_path):
    model = untrained(encoder, storage=kind, word_layers=2).fit(planted.sentences())
    model.save(tmp_path / "model")
    test = bare(planted.sentences(20, 1))
    assert pparc.load(tmp_path / "model").attach(test) == model.attach(test)
    code = (
        "import sys, pparc; (pp,) = pparc.attach('she ate soup with the fork', sys.argv[1]);"
        "print(pp.head, 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "model"], capture_output=True)
    assert done.stdout.split() == [b"ate", b"False"]


def test_two_bits_keep_most_of_a_change_and_all_of_its_size():
    change = np.random.default_rng(0).normal(size=(8, 256)).astype(np.float32)
    change[0] = 0
    codes, scales = quantisation.quantise(change, 4)
    unpacked = quantisation.unpack(quantisation.pack(codes, 2), 2, 256)
    restored = quantisation.dequantise(unpacked, scales, 4)
    assert np.square(restored - change).mean() < 0.14 * np.square(change).mean()
    assert_allclose((restored * change).sum(1), np.square(change).sum(1), rtol=1e-4, atol=1e-6)


def test_rounded_changes_move_the_states_less_than_the_nearest_ones(tmp_path):
    from pparc.analysers.transformer.changes import EncoderChanges
    from pparc.analysers.transformer.minibatches import sample_of
    from pparc.analysers.transformer.torch_modules import TrainableEncoder

    tiny_encoder(tmp_path, intermediate_size=150)
    none, random = EncoderChanges.none_to(str(tmp_path), 3), np.random.default_rng(0)
    base = none.encoder()
    changes = {
        name: random.normal(0, 0.05, value.shape).astype(np.float32)
        for name, value in base.parameters.items()
        if name.startswith("layers") and value.ndim == 2
    }
    trained = base.with_changes(changes)
    seen, unseen = (
        sample_of(base, [s.words for s in planted.sentences(200, seed)], random) for seed in (0, 1)
    )

    def error(encoder):
        found, wanted = (TrainableEncoder.of(own).eval()(unseen[0]) for own in (encoder, trained))
        return (found - wanted).square().mean()

    rounded = none.with_round(trained, seen)
    nearest = {
        k: quantisation.dequantise(*quantisation.quantise(v, 4), 4) for k, v in changes.items()
    }
    assert error(rounded.encoder()) < 0.5 * error(base.with_changes(nearest))
    (first,), (again,) = rounded.rounds, none.with_round(rounded.encoder(), unseen).rounds
    assert all(np.array_equal(first[name], again[name]) for name in changes)


def test_changes_refuse_another_base(tmp_path):
    original = tiny_encoder(tmp_path)
    model = untrained(str(tmp_path), storage="changes", epochs=1).fit(planted.sentences(20))
    original.embeddings.LayerNorm.bias.data += 1
    original.save_pretrained(tmp_path)
    with pytest.raises(pparc.InputError, match="not the encoder that this model was trained from"):
        model.predictor.encoder()


@pytest.fixture(scope="module")
def changed(encoder):
    return pickle.dumps(untrained(encoder, storage="changes", epochs=1).fit(planted.sentences(20)))


def answers(pickled):
    return pickle.loads(pickled).attach(bare(planted.sentences(5)))


def test_a_damaged_cache_is_made_again(changed):
    expected = answers(changed)
    path = pickle.loads(changed).predictor.merged_path()
    whole = path.read_bytes()
    assert pparc.load_model(path).attach(bare(planted.sentences(5))) == expected
    for damaged in (b"", whole[:20], whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]):
        path.unlink()  # The old file may still be mapped.
        path.write_bytes(damaged)
        assert answers(changed) == expected
        assert path.read_bytes() == whole


def test_an_unwritable_cache_costs_only_time(changed, tmp_path, monkeypatch):
    expected = answers(changed)
    (tmp_path / "file").touch()
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path / "file"))
    with pytest.warns(pparc.PparcWarning, match="merged on every run"):
        assert answers(changed) == expected


def test_changes_refuse_another_tokenizer(changed, tmp_path, monkeypatch):
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path))
    monkeypatch.setattr(pretrained, "read_tokenizer", lambda name: "{}")
    with pytest.raises(pparc.InputError, match="not the encoder that this model was trained from"):
        answers(changed)


def test_cutting_units_keeps_what_the_layers_compute(tmp_path):
    from pparc.analysers.transformer.pruning import with_fewer_units

    tiny_encoder(tmp_path)
    encoder, text = pretrained.read_encoder(str(tmp_path), None), planted.sentences(100)
    for layer in range(3):  # Each unit gets a twin, so half of them can go at no cost.
        for part in ("weight", "bias"):
            units = encoder.parameters[f"layers.{layer}.expand.{part}"]
            units[32:] = units[:32]
    cut = with_fewer_units(encoder, 32, [s.words for s in text], np.random.default_rng(0))
    assert cut.parameters["layers.2.contract.weight"].shape == (32, 32)
    before, after = (runtime_of(own).states(tuple(text), 1) for own in (encoder, cut))
    assert np.abs(before - after).mean() < 0.03


def test_a_pruned_model_keeps_the_subwords_of_its_text_and_still_learns(encoder, tmp_path):
    train = [sentence for sentence in planted.sentences(400) if "tongs" not in sentence.words]
    untrained(encoder, inner_width=20, vocabulary=21, epochs=6).fit(train).save(tmp_path / "model")
    model = pparc.load_model(tmp_path / "model")
    assert model.predictor.network["subword_codes"].shape == (21, 8)
    assert model.score(pparc.extract(train)) >= 95
    unknown, dropped = model.word_vectors(["zzz", "tongs"]).matrix
    assert np.array_equal(unknown, dropped)
    again = copy.copy(model).fine_tune(train[:20], epochs=1).predictor.network
    assert np.array_equal(again["subword_codes"], model.predictor.network["subword_codes"])


def test_further_training_adds_a_round_of_changes_only_if_it_is_gentle(changed):
    model, train = pickle.loads(changed), planted.sentences(20)
    assert len(untrained(model, storage="changes").fit(train).predictor.changes.rounds) == 1
    assert len(model.fine_tune(train, epochs=1).predictor.changes.rounds) == 2


@pytest.mark.parametrize("storage", ["whole", "changes"])
def test_a_trained_model_gains_and_loses_layers(encoder, storage):
    train = planted.sentences(20)
    start = untrained(encoder, layers=2, word_layers=1, storage=storage, epochs=10).fit(train)
    learnt, base = start.predictor.encoder(), pretrained.read_encoder(encoder, None)
    for layers, word_layers in (3, 2), (1, 0):
        still = untrained(start, layers=layers, storage=storage, epochs=1, learning_rate=1e-9)
        found = still.fit(train).fine_tune(train, epochs=1).predictor.encoder()
        assert (found.layers, found.word_layers) == (layers, word_layers)
        for layer, source in enumerate([learnt, learnt, base][:layers]):
            name = f"layers.{layer}.mix.weight"
            assert_allclose(found.parameters[name], source.parameters[name], atol=0.004)
            is_learnt = np.abs(found.parameters[name] - base.parameters[name]).max() > 0.008
            assert is_learnt == (source is learnt)


def test_only_a_cut_vocabulary_is_trained(encoder):
    def vectors(**settings):
        model = untrained(encoder, **settings).fit(planted.sentences(100))
        return model.word_vectors(["fork", "zzz"]).matrix

    assert np.array_equal(vectors(epochs=1), vectors(epochs=3))
    frozen = (vectors(epochs=epochs, vocabulary=99, frozen_layers=1) for epochs in (1, 3))
    assert np.array_equal(*frozen)
    early, late = (vectors(epochs=epochs, vocabulary=99) for epochs in (1, 3))
    assert np.any(early != late, axis=1).tolist() == [True, False]
    assert len(np.unique(late[0])) == 4


def test_muon_learns_too(encoder):
    model = untrained(encoder, optimiser="muon", word_layers=3).fit(planted.sentences())
    assert model.score(pparc.extract(planted.sentences(60, 1))) >= 95
    gentle = model.as_class(TransformerModel).gentle(model.predictor)
    assert (gentle.optimiser, gentle.learning_rate, gentle.batch_size) == ("adamw", None, 700)


@pytest.mark.parametrize("settings", [{}, {"optimiser": "muon", "vocabulary": 99}])
def test_an_interrupted_fit_resumes_to_the_same_bytes(encoder, settings, tmp_path, monkeypatch):
    from pparc.analysers.transformer import finetuning

    train, checkpoint = planted.sentences(60), tmp_path / "checkpoint"
    untrained(encoder, **settings).fit(train).save(tmp_path / "straight")
    steps, step = [], finetuning.FineTuner._step

    def interrupted(*arguments):
        steps.append(None)
        if len(steps) == 7:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(finetuning, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(finetuning.FineTuner, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        untrained(encoder, **settings).fit(train, checkpoint=checkpoint)
    untrained(encoder, **settings).fit(train, checkpoint=checkpoint).save(tmp_path / "resumed")
    assert len(steps) == 4 * 4 + 1
    assert (tmp_path / "straight").read_bytes() == (tmp_path / "resumed").read_bytes()


def test_learns_from_word_tuples(encoder):
    model = untrained(encoder).fit(planted.tuples())
    assert model.score(planted.tuples(60, 1)) >= 95
    assert model.fine_tune(planted.tuples(20, 2), 1).score(planted.tuples(60, 1)) >= 95
    assert (model.knows_heads, model.describe()["family"]) == (False, "ranker")
    gold = planted.sentences(20, 1)
    assert [pp.head for (pp,) in model.attach(gold)] == [sentence.heads[5] for sentence in gold]


def test_learns_where_prepositions_are_heads(encoder):
    def converted(sentence):
        heads = [*sentence.heads[:3], sentence.heads[5], 6, 4]
        relations = ["subj", "root", "comp:obj", "mod", "det", "comp:obj"]
        return sentence.replace(heads=heads, relations=relations)

    model = untrained(encoder, epochs=8).fit(list(map(converted, planted.sentences())))
    gold = planted.sentences(20, 1)
    found = [(pp.head, pp.preposition, pp.object) for (pp,) in model.attach(bare(gold))]
    assert found == [(sentence.heads[5], 4, 6) for sentence in gold]


def test_a_student_learns_what_only_its_teacher_knows(encoder, model, tmp_path):
    pparc.teach(model, bare(planted.sentences(300, 5)), tmp_path / "taught")
    tools = [sentence for sentence in planted.sentences(20) if sentence.heads[5] == 2]
    student = untrained(encoder, taught_epochs=4)
    student.fit(tools, taught=pparc.read_taught(tmp_path / "taught"))
    assert student.score(pparc.extract(planted.sentences(60, 1))) >= 95
    assert role_accuracy(student) >= 0.95


def test_a_teachers_states_go_through_its_file(model, tmp_path):
    text = bare(planted.sentences(9))
    pparc.teach(model, text, tmp_path / "taught", states=True)
    both = Supervision.concatenate([pparc.read_taught(tmp_path / "taught")] * 2)
    assert_allclose(both.states[9 + 7].vectors(), model.states(text[7:8]), atol=0.02)


def test_a_student_learns_what_only_its_teachers_states_hold(encoder, model, tmp_path):
    def last_word(sentence):
        return np.eye(len(planted.WORDS), dtype="f")[list(planted.WORDS).index(sentence.words[-1])]

    def error(taught):
        student = untrained(encoder, taught_epochs=8).fit(planted.sentences(20), taught=taught)
        unseen = planted.sentences(300, 6)
        first_words, wanted = student.states(unseen)[::6], np.array(list(map(last_word, unseen)))
        axes = np.linalg.svd(first_words, full_matrices=False)[0][:, :8]
        return np.square(axes @ axes.T @ wanted - wanted).mean()

    pparc.teach(model, text := bare(planted.sentences(300, 5)), tmp_path / "taught")
    taught = pparc.read_taught(tmp_path / "taught")
    states = {i: WordStates.of(np.tile(last_word(s), (6, 1))) for i, s in enumerate(text)}
    assert error(replace(taught, states=states)) < 0.5 * error(taught)


@pytest.mark.parametrize(
    "damage", [{"states": "AAAA"}, {"states": "A" * 16}, {"state_scales": [float("nan")] * 6}]
)
def test_damaged_states_are_refused_at_their_line(model, damage, tmp_path):
    pparc.teach(model, bare(planted.sentences(2)), path := tmp_path / "taught", states=True)
    first, second = path.read_text().splitlines()
    path.write_text(f"{first}\n{json.dumps(json.loads(second) | damage)}")
    with pytest.raises(pparc.InputError, match=r"taught:2.*not a teacher's decision"):
        pparc.read_taught(path)


def test_a_ranker_has_no_states_to_teach(tmp_path):
    ranker = pparc.Closest().fit(planted.sentences(10))
    with pytest.raises(pparc.InputError):
        pparc.teach(ranker, planted.sentences(2), tmp_path / "taught", states=True)
    assert not list(tmp_path.iterdir())


def test_a_treebank_adapts_it_to_new_labels(model, tmp_path):
    relabelled = [
        sentence.replace(relations=["nsubj:new", *sentence.relations[1:]])
        for sentence in planted.sentences(100, 4)
    ]
    adapted = pickle.loads(pickle.dumps(model)).fine_tune(relabelled, epochs=6)
    adapted.save(tmp_path / "adapted")
    (tree,) = pparc.load_parser(tmp_path / "adapted").parse(bare(relabelled[:1]))
    assert tree.relations == relabelled[0].relations
    assert role_accuracy(adapted) >= 0.95


def test_a_model_that_began_from_a_trained_one_is_not_refitted(model):
    """Its file names only the pretrained encoder, so a refit would lose the earlier training."""
    train = planted.sentences(30)
    assert model.needs_refit(planted.sentences())
    assert not untrained(model, epochs=1).fit(train).needs_refit(train)


def test_a_model_without_roles_gains_them_from_edited_rows(encoder, tmp_path):
    model = untrained(encoder).fit(planted.sentences())
    phrases = [pparc.attach(sentence.text, model)[0] for sentence in planted.sentences(30, 2)]
    assert {(pp.role, pp.role_probability, pp.supersense) for pp in phrases} == {(None,) * 3}
    roles = {"obl": "means", "nmod": "companion"}
    rows = [pp.as_dict() | {"role": roles[pp.relation]} for pp in phrases]
    (tmp_path / "rows").write_text(json.dumps(rows))
    assert role_accuracy(model.fine_tune(pparc.read_corrections(tmp_path / "rows", model), 2)) == 1


def test_serves_as_a_hook_out_of_fold(model):
    train = planted.sentences()
    rows = pparc.PPArcHook(model, mode="plain").cross_fit(train)
    right = [own.tolist() == [[6, s.heads[5], 0]] for own, s in zip(rows, train, strict=True)]
    assert np.mean(right) > 0.8


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layers": 9}, "has no layer 9"),
        ({"frozen_layers": 9}, "frozen_layers is too high.* up to 3"),
        ({"word_layers": 4}, "word_layers is too high"),
        ({"optimiser": "sgd"}, "use adamw or muon"),
        ({"storage": "changes", "inner_width": 8}, "use storage=whole"),
        ({"storage": "some"}, "use whole or changes"),
        ({"device": "abacus"}, "cannot use the device"),
        ({"epochs": 0}, "above zero"),
        ({"learning_rate": 1e18}, "diverged"),
    ],
)
def test_bad_settings_are_named(encoder, settings, message):
    with pytest.raises(pparc.InputError, match=message):
        untrained(encoder, **settings).fit(planted.sentences(60))


def test_another_family_of_encoders_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(pparc.InputError, match="is not built as BERT is"):
        untrained(str(tmp_path)).fit(planted.sentences(10))
