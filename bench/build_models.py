"""Rebuild the bundled models in python/pparc/data. Resumable; about two hours on one core.

python bench/build_vectors.py work en.300
python bench/corpora.py work/corpora --only teaching
python bench/build_models.py --work work
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pparc
from common import ROOT
from english import English
from english_transformers import accurate, balanced
from multilingual import multilingual
from pparc.models.stored import BUNDLED

DATA = ROOT / "python" / "pparc" / "data"
# Of `fast`, chosen on EWT dev from raw text. Its own calibration is on gold PPs, and does not
# allow for a wrong object or a head that is no candidate.
TEMPERATURE = 1.2


def fast(english: English) -> pparc.Parser:
    """The parser, whose hooks hold the ranker. The file holds their tagger once."""
    parser = english.parser()
    ranker = parser.hooks[0].model.forget_prior().set_params(tagger=parser.tagger).in_fixed_point()
    calibration = ranker.pipeline.calibration / TEMPERATURE
    ranker.pipeline = replace(ranker.pipeline, calibration=calibration)
    for hook in parser.hooks:
        hook.model = ranker
    return parser


def transformer(name: str, work: Path) -> pparc.TransformerRanker:
    """It is never refitted on folds, which would take as long as this recipe."""
    model = {"accurate": accurate, "balanced": balanced, "multilingual": multilingual}[name](work)
    model.pipeline = replace(model.pipeline, ranker=replace(model.ranker, can_refit=False))
    return model


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("names", nargs="*", default=BUNDLED)
    arguments.add_argument("--work", type=Path, default=ROOT / "work")
    options = arguments.parse_args()
    for name in options.names:
        if name == "fast":
            fast(English(options.work)).save(DATA / "fast.pparc", quantise=True)
        else:
            transformer(name, options.work).save(DATA / f"{name}.pparc")


if __name__ == "__main__":
    main()
