"""Rebuild the bundled models in python/pparc/data. Resumable; about five hours of processor time.

python bench/build_models.py --work work
"""

import argparse
from pathlib import Path

from common import ROOT
from english_models import accurate, balanced, fast
from multilingual_models import multilingual, multilingual_fast

DATA = ROOT / "python" / "pparc" / "data"
RECIPES = {
    "accurate": accurate,
    "balanced": balanced,
    "fast": fast,
    "multilingual": multilingual,
    "multilingual-fast": multilingual_fast,
}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("names", nargs="*", default=RECIPES)
    arguments.add_argument("--work", type=Path, default=ROOT / "work")
    options = arguments.parse_args()
    for name in options.names:
        model = RECIPES[name](options.work)
        model.tokenizers = {}  # The bundled ones serve it.
        model.save(DATA / f"{name}.pparc")


if __name__ == "__main__":
    main()
