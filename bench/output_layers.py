"""Fits single output layers of a large analyser over its fixed states, which takes only minutes."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import pparc
from pparc.analysers.labels import Labels
from pparc.analysers.model import counted_arrays
from pparc.analysers.targets import Targets
from pparc.analysers.transformer.loss import Loss
from pparc.analysers.transformer.torch_modules import TrainableOutputLayers
from pparc.base.network_arrays import matrix_in, scaled_layer, string_array
from pparc.corpus.batch import Batch
from pparc.corpus.roles import SUPERSENSE_NUMBERS, SUPERSENSES, gold_supersenses
from pparc.corpus.sentence import batches
from pparc.models.calibration import fit_class_weight
from pparc.models.training.supervision import Supervision, TrainingSet

ROLE_LAYERS = ("role_hidden", "supersenses")
BATCH_WORDS, BATCH_PPS = 512, 128
Treebank = list[pparc.Sentence]


def with_morphology(model: pparc.Model, trees: Treebank, epochs: int) -> pparc.Model:
    """The model with features and lemmas."""
    instances = pparc.Instances.none_in(Batch(trees))
    labels = Labels.in_network(model.predictor.network)._replace(features=Labels.of(trees).features)
    targets = Targets(labels, model.convention)
    examples = targets.of(Supervision.from_gold(instances))
    features = torch.as_tensor(np.concatenate([example.features for example in examples])).long()
    states = torch.cat([torch.as_tensor(model.states(part)).half() for part in batches(trees)])
    layers, loss = _layers(model, labels), Loss(targets)

    def cost(words: Tensor) -> Tensor:
        return loss.of_features(layers.features(states[words].float()), features[words])

    order = torch.cat([_shuffled(len(states), seed) for seed in range(epochs)])
    _descend(layers, {"features": 4e-3}, cost, order.split(BATCH_WORDS))
    counted = counted_arrays(labels, TrainingSet(model.metadata, instances), {})
    model.predictor = model.predictor.with_arrays(_arrays_of(layers, ("features",)) | counted)
    return model


def with_roles(model: pparc.Model, by_people: Treebank, by_model: Treebank) -> pparc.Model:
    """The model with a role layer. People's labels count twice, and have the last word."""
    labels = Labels.in_network(model.predictor.network)._replace(supersenses=list(SUPERSENSES))
    layers, torch_random = _layers(model, labels), torch.Generator().manual_seed(0)
    for trees, steps, rate in ((2 * by_people + by_model, 2000, 1e-3), (by_people, 250, 3e-4)):
        inputs, wanted = _labelled_states(model, trees)

        def cost(pps: Tensor, inputs: Tensor = inputs, wanted: Tensor = wanted) -> Tensor:
            mean, shape = inputs.mean(0), (len(pps), inputs.shape[1])
            kept = torch.rand(shape, generator=torch_random) < 0.5
            logits = _role_logits(layers, mean + 2 * kept * (inputs[pps] - mean))
            return functional.cross_entropy(logits, wanted[pps], reduction="sum")

        draws = torch.randint(len(inputs), (steps, BATCH_PPS), generator=torch_random)
        _descend(layers, dict.fromkeys(ROLE_LAYERS, rate), cost, draws)
    arrays = _arrays_of(layers, ROLE_LAYERS) | string_array("supersense_names", SUPERSENSES)
    model.predictor = model.predictor.with_arrays(arrays)
    return model


def with_calibrated_roles(model: pparc.Model, dev: Treebank) -> pparc.Model:
    """With the temperature under which these PPs' supersenses are likeliest."""
    network = model.predictor.network
    inputs, wanted = _labelled_states(model, dev)

    def layer(name: str, rows: np.ndarray) -> np.ndarray:
        return rows @ matrix_in(network, name).T + network[f"{name}.bias"]

    logits = layer("supersenses", np.maximum(layer("role_hidden", inputs.numpy()), 0))
    factor = fit_class_weight(logits, wanted.numpy().astype(np.int32))
    model.predictor = model.predictor.with_arrays(scaled_layer(network, "supersenses", factor))
    return model


def _layers(model: pparc.Model, labels: Labels) -> TrainableOutputLayers:
    network = model.predictor.network
    width = network["prepositions"].shape[1]
    return TrainableOutputLayers.of(width, labels, network, np.random.default_rng(0))


def _role_logits(layers: TrainableOutputLayers, inputs: Tensor) -> Tensor:
    return layers.supersenses(layers.role_hidden(inputs).relu())


def _labelled_states(model: pparc.Model, trees: Treebank) -> tuple[Tensor, Tensor]:
    """For each labelled preposition, the states of its PP's three words; and its supersense."""
    batch = Batch(tree for tree in trees if dict(gold_supersenses(tree)))
    words, labels = [], []
    for tree, start in zip(batch, batch.starts.tolist(), strict=False):
        for preposition, name in gold_supersenses(tree):
            noun = tree.heads[preposition - 1] or preposition
            words.append(np.array([preposition, noun, tree.heads[noun - 1] or noun]) + start - 1)
            labels.append(SUPERSENSE_NUMBERS[name])
    return torch.as_tensor(model.states(batch)[np.array(words)]).flatten(1), torch.tensor(labels)


def _shuffled(count: int, seed: int) -> Tensor:
    return torch.randperm(count, generator=torch.Generator().manual_seed(seed))


def _descend(
    layers: nn.Module,
    rates: dict[str, float],
    cost: Callable[[Tensor], Tensor],
    minibatches: Iterable[Tensor],
) -> None:
    """Adam on the layers that have a rate, which rises briefly and then falls to zero."""
    minibatches = list(minibatches)
    groups = [{"params": layers.get_submodule(k).parameters(), "lr": r} for k, r in rates.items()]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 20, 1 - step / len(minibatches))
    )
    for minibatch in minibatches:
        optimiser.zero_grad()
        cost(minibatch).backward()
        optimiser.step()
        schedule.step()


def _arrays_of(layers: TrainableOutputLayers, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    return {name: x for name, x in layers.arrays().items() if name.partition(".")[0] in names}
