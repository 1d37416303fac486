"""Rebuild the bundled models in python/pparc/data. Resumable; about three hours on one core.

python bench/build_vectors.py work en.300
python bench/build_models.py --work work
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pparc
from common import ROOT, cached_model
from english_transformers import accurate, balanced, with_roles
from fast import fast, halfway
from multilingual import multilingual
from pparc.catalogue.stored import BUNDLED

DATA = ROOT / "python" / "pparc" / "data"


def multilingual_with_roles(work: Path) -> pparc.TransformerRanker:
    return cached_model(work / "multilingual.pparc", lambda: with_roles(multilingual(work)))


def transformer(name: str, work: Path) -> pparc.TransformerRanker:
    """It is never refitted on folds, which would take as long as this recipe."""
    recipes = {"accurate": accurate, "balanced": balanced, "multilingual": multilingual_with_roles}
    model = recipes[name](work)
    model.pipeline = replace(model.pipeline, ranker=replace(model.ranker, can_refit=False))
    return model


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("names", nargs="*", default=BUNDLED)
    arguments.add_argument("--work", type=Path, default=ROOT / "work")
    options = arguments.parse_args()
    for name in options.names:
        if name == "fast":
            model = halfway(cached_model(options.work / "fast.pparc", lambda: fast(options.work)))
        else:
            model = transformer(name, options.work)
        model.save(DATA / f"{name}.pparc")


if __name__ == "__main__":
    main()
