"""Writes model files that are small enough to fuzz into a folder: `fuzz_seeds.py FOLDER`."""

import sys
from pathlib import Path

import pparc

sys.path.insert(0, str(Path(__file__).parents[1]))
import planted

CUT = ("spellings", "spellings.scales", "lower_case")  # tables that may have any number of rows


def small_model(train):
    model = planted.small_ranker(planted.vectors(), layers=1).fit(train).forget_prior()
    network = model.predictor.network
    model.predictor = model.predictor.with_arrays({name: network[name][:8] for name in CUT})
    return model


def with_every_column(sentence):
    features = ["Case=Nom", "Mood=Ind|Tense=Past", "Number=Sing", "_", "_", "Number=Sing"]
    lemmas = [word.removesuffix("d") for word in sentence.words]
    full = sentence.replace(morphology=features, lemmas=lemmas)
    return full.with_misc({4: {"Supersense": "Instrument"}})


folder, train = Path(sys.argv[1]), planted.sentences(60)
small_model(list(map(with_every_column, train))).save(folder / "ud")
stored = pparc.load_model(Path(__file__).parents[1] / "formats" / "2" / "transformer.pparc")
stored.save(folder / "transformer")
to_prepositions = [s.replace(heads=[2, 0, 2, s.heads[5], 6, 4], relations=None) for s in train]
pparc.PPArcHook(small_model(to_prepositions)).save(folder / "hook")
