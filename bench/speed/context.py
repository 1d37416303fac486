"""The context ranker on EWT: training, scoring in bulk, and one sentence through the hook."""

import copy
import dataclasses
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import pparc
from pparc.models.context.bilstm import Encoded
from pparc.models.context.context_ranker import ContextPass
from pparc.models.neural.vector_model import Phase
from pparc.models.training.supervision import Supervision
from speed.context_twin import Network, Pointing, Queries, Text, Words
from speed.race import Race, Runner, agree
from speed.setting import Setting, adamw_epoch, cut, longs, our_epoch, present, shuffled

_DROPOUT = 0.25
_SENTENCES_AT_ONCE = 64
_FORMS = {"PyTorch, padded": False, "PyTorch, packed": True}


class Batch(NamedTuple):
    words: Words
    queries: Queries
    pointings: dict[str, Pointing]

    @classmethod
    def of(cls, data: pparc.Instances, chosen: np.ndarray, masks: dict[str, np.ndarray]) -> "Batch":
        words = Words(data.starts, chosen)
        own = {arc: np.flatnonzero(mask[words.indices]) for arc, mask in masks.items()}
        return cls(
            words, Queries.of(words, data), {a: Pointing.of(words, w) for a, w in own.items()}
        )


class Answers(NamedTuple):
    """A batch with what it should learn."""

    batch: Batch
    targets: dict[str, Tensor]
    relations: Tensor
    cells: Tensor  # of each candidate, in `padding`
    padding: Tensor
    labels: Tensor

    @classmethod
    def of(cls, gold: Supervision, relations: np.ndarray, chosen: np.ndarray) -> "Answers":
        data, targets = gold.instances, {"object": gold.objects, "head": gold.heads}
        batch = Batch.of(
            data, chosen, {arc: target.weights[:, 0] > 0 for arc, target in targets.items()}
        )
        words = {arc: batch.words.indices[at.words.numpy()] for arc, at in batch.pointings.items()}
        queries = batch.queries
        labels = data.labels[data.instance_of[queries.candidates[queries.places == 0]]]
        padding = torch.full((len(labels), queries.places.max(initial=0) + 1), -torch.inf)
        return cls(
            batch,
            {arc: longs(target.places[words[arc], 0]) for arc, target in targets.items()},
            longs(relations[words["head"]]),
            queries.owners * padding.shape[1] + longs(queries.places),
            padding,
            longs(labels),
        )


def _backward(network: Network, text: Text, answers: Answers) -> float:
    batch, entropy = (
        answers.batch,
        partial(functional.cross_entropy, ignore_index=-1, reduction="sum"),
    )
    states = network.read(text, batch.words)
    scores = answers.padding.put(answers.cells, network.rank(states, batch.queries))
    loss = entropy(scores, answers.labels)
    for arc in ("object", "head"):
        scores, features = network.point(arc, states, batch.words, batch.pointings[arc])
        loss += entropy(scores, answers.targets[arc])
    loss += entropy(network.linear(features, "relations"), answers.relations)
    (loss / batch.words.shape[1]).backward()
    return loss.item()


@cache
def _fitted(setting: Setting) -> pparc.ContextRanker:
    """The weights need only be good enough to find PPs."""
    train = setting.sentences("train", 1_500, 400)
    model = pparc.ContextRanker(setting.vectors, epochs=2, tagger=False, threads=1)
    return model.fit(train, train[:50])


def _network(model: pparc.ContextRanker, packed: bool) -> Network:
    return Network(
        model.ranker.members[0],
        model.ranker.featuriser.vocabulary.dropout(_DROPOUT / 3),
        packed=packed,
    )


def _flops(model: pparc.ContextRanker, batches: list[Batch], repeated: int = 0) -> int:
    """Of a forward pass. A `repeated` word needs neither projecting nor its first gates."""
    sizes = {
        name: m.size for name, m in model.ranker.members[0].matrices().items() if "bias" not in name
    }
    total = -2 * repeated * (sizes["projection"] + sizes["lstm0"])
    for words, queries, pointings in batches:
        rows = {name: len(words.rows) for name in sizes if name.startswith(("lstm", "projection"))}
        rows |= dict.fromkeys(("phrase", "phrase_gate", "phrase_term"), len(queries.pairs) // 2)
        rows |= dict.fromkeys(("candidate_gate", "candidate_term"), len(queries.heads))
        rows["product_term"] = len(queries.owners)
        for arc, at in pointings.items():
            rows |= dict.fromkeys((f"{arc}_source", f"{arc}_query"), len(at.words))
            rows[f"{arc}_key"] = int(words.lengths[np.unique(words.owners[at.words.numpy()])].sum())
        total += sum(2 * sizes[name] * count for name, count in rows.items())
    return total


def training(setting: Setting) -> Race:
    model, data = _fitted(setting), pparc.extract(setting.sentences("train", 480, 72))
    featuriser, weights, gold = (
        model.ranker.featuriser,
        model.ranker.members[0],
        Supervision.from_gold(data),
    )
    never_asked = np.ones(len(data.words), bool)
    never_asked[model.ranker.prepositions(data.batch)] = False
    gold.objects.weights[never_asked] = 0
    config, order = model._config(Phase.GOLD, len(data.sentences)), shuffled(len(data.sentences))
    numbers = {relation: number for number, relation in enumerate(featuriser.relations)}
    relations = np.array([numbers.get(r, -1) for s in data.sentences for r in s.relations])
    batches = [Answers.of(gold, relations, chosen) for chosen in cut(order, config.batch_size)]
    text, n_words = Text(featuriser, data), len(data.words)

    steady = copy.copy(featuriser)
    steady.vocabulary = copy.copy(featuriser.vocabulary)
    steady.vocabulary.dropout = lambda floor: [
        0 * rates for rates in featuriser.vocabulary.dropout(0)
    ]
    plain = steady.objective(weights, gold, dropout=0.0)
    loss, sums = plain.gradient(weights.values, order[: config.batch_size])
    expected = weights.holding(sums / config.batch_size)

    objective = featuriser.objective(weights, gold, dropout=_DROPOUT, input_dropout=_DROPOUT)
    runners, differences = (
        [Runner("pparc", our_epoch(objective, weights, config, order), n_words)],
        [],
    )
    for name, packed in _FORMS.items():
        network = _network(model, packed)
        differences.append(agree("the ranker's loss", loss, _backward(network, text, batches[0])))
        ours = np.concatenate([expected[name].ravel() for name in network.own])
        theirs = torch.cat([matrix.grad.ravel() for matrix in network.own.values()])
        differences.append(agree("the ranker's gradient", ours, theirs))
        network.dropout = _DROPOUT
        epoch = adamw_epoch(network.parameters, config, batches, partial(_backward, network, text))
        runners.append(Runner(name, epoch, n_words))
    flops = 3 * _flops(model, [answers.batch for answers in batches]) / n_words
    return Race("Context ranker training", "words", runners, flops, max(differences))


def _with_pps(setting: Setting, count: int | None, quick: int) -> pparc.Instances:
    """Those of some test sentences that have a PP. The ranker does not read the others."""
    found = pparc.extract(setting.sentences("test", count, quick))
    return found.select_sentences(np.unique(found.sentence_of))


def scoring(setting: Setting) -> Race:
    """All that `decide` asks of the network: objects, candidates' scores, and objects' heads."""
    model, data = _fitted(setting), _with_pps(setting, None, 200)
    blind = [sentence.blind() for sentence in data.sentences]
    pointing = {"object": np.unique(data.prepositions), "head": np.unique(data.objects)}
    masks = {arc: np.isin(np.arange(len(data.words)), words) for arc, words in pointing.items()}
    by_length = np.argsort(np.diff(data.starts), kind="stable")
    batches = [Batch.of(data, chosen, masks) for chosen in cut(by_length, _SENTENCES_AT_ONCE)]
    our_text, text = model.ranker.featuriser.text(data), Text(model.ranker.featuriser, data)

    def ours(threads: int) -> np.ndarray:
        encoded = Encoded(model.ranker.members, our_text, data.batch, threads)
        for arc, words in pointing.items():
            encoded.point(f"{arc}s", words)
        return encoded.rank(data)

    @torch.inference_mode()
    def theirs(network: Network, _: int) -> np.ndarray:
        scores = np.empty(len(data.candidates), np.float32)
        for batch in batches:
            states = network.read(text, batch.words)
            for arc, at in batch.pointings.items():
                network.point(arc, states, batch.words, at)[0].softmax(1)
            scores[batch.queries.candidates] = network.rank(states, batch.queries)
        return scores

    count = len(data.words)
    distinct = len(np.unique(np.vstack([text.rows, text.symbols]), axis=1).T)
    twins = [Runner(n, partial(theirs, _network(model, p)), count) for n, p in _FORMS.items()]
    return Race(
        "Context ranker scoring",
        "words",
        [
            Runner("pparc", ours, count),
            Runner(
                "pparc, from strings", lambda n: model.set_params(threads=n).decide(blind), count
            ),
            *twins,
        ],
        flops=_flops(model, batches, count - distinct) / count,
        difference=max(agree("the ranker's scores", ours(1), twin.work(1)) for twin in twins),
    )


class TorchEncoded(Encoded):
    """Stands in for `Encoded` on one sentence, so that the Python around both networks is ours."""

    @torch.inference_mode()
    def __init__(self, model: pparc.ContextRanker, network: Network, text: pparc.Instances) -> None:
        self.batch = text.batch
        self.network, self.words = network, Words(text.starts, np.arange(1))
        self.states = network.read(Text(model.ranker.featuriser, text), self.words)

    @torch.inference_mode()
    def point(self, arcs: str, words: np.ndarray) -> np.ndarray:
        at = Pointing.of(self.words, words)
        probabilities = self.network.point(arcs[:-1], self.states, self.words, at)[0].softmax(1)
        return probabilities.numpy().ravel()

    @torch.inference_mode()
    def rank(self, instances: pparc.Instances) -> np.ndarray:
        return self.network.rank(self.states, Queries.of(self.words, instances)).numpy()


def latency(setting: Setting) -> Race:
    model = _fitted(setting).set_params(threads=1)
    sentences = [sentence.blind() for sentence in _with_pps(setting, 400, 60).sentences]
    twin = copy.copy(model)
    ranker, network = copy.copy(model.ranker), _network(model, packed=False)
    ranker.forward = lambda batch, _: ContextPass(
        ranker, TorchEncoded(model, network, pparc.Instances.none_in(batch))
    )
    ranker.predict = lambda *_: None
    twin.pipeline = dataclasses.replace(model.pipeline, ranker=ranker)
    hooks = pparc.PPArcHook(model), pparc.PPArcHook(twin)

    def one_by_one(hook: pparc.PPArcHook, _: int) -> None:
        for sentence in sentences:
            hook.features([sentence])

    arcs = [np.concatenate([hook.matrix(s).ravel() for s in sentences]) for hook in hooks]
    return Race(
        "One sentence through the hook",
        "sentences",
        [
            Runner("pparc", partial(one_by_one, hooks[0]), len(sentences), threads=[1]),
            Runner("PyTorch", partial(one_by_one, hooks[1]), len(sentences), threads=[1]),
        ],
        difference=agree("the hook's arcs", *arcs),
    )


def alone_and_batched(setting: Setting) -> Race:
    """The bundled model, on every sentence of the test set, whether or not it has a PP."""
    hook = pparc.PPArcHook(pparc.load_model(present(setting.parser), threads=1))
    sentences = [sentence.blind() for sentence in setting.sentences("test", None, 60)]
    alone, together = (
        (lambda _: list(map(hook.features, sentences))),
        lambda _: hook.features(sentences),
    )
    return Race(
        "The hook of `fast`",
        "sentences",
        [
            Runner("pparc", together, len(sentences), threads=[1]),
            Runner("pparc, one sentence at a time", alone, len(sentences), threads=[1]),
        ],
        difference=agree("the hook's rows", np.vstack(alone(1)), np.vstack(together(1)), 0),
    )
