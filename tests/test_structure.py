import ast
import subprocess
import sys
from pathlib import Path

import pparc

LAYERS = [
    *("_native", "base", "corpus", "text", "vectors", "models", "analysers", "rankers"),
    *("catalogue", "parsing", "evaluation", "loading", "attaching", "predicting", "adapting"),
    *("treebanks", "experiment", "timing", "adapters", "cli"),
]
HEAVY = {"gensim", "scipy", "nltk", "sklearn", "torch", "transformers", "spacy", "jinja2", "pooch"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    root = Path(pparc.__file__).parent
    assert {path.parent.name for path in root.glob("*/__init__.py")} == set(LAYERS)
    for level, layer in enumerate(LAYERS[:-1]):
        for path in (root / layer).rglob("*.py"):
            for package, *inner in (name.split(".") for name in imports(path)):
                if package == "pparc":
                    assert inner and inner[0] in LAYERS[: level + 1], f"{path} imports {inner}"


def test_neither_family_of_models_knows_of_the_other():
    """`rankers` comes later among the layers, so the test above lets it import `analysers`."""
    for path in (Path(pparc.__file__).parent / "rankers").rglob("*.py"):
        assert not any(name.startswith("pparc.analysers") for name in imports(path)), path


def test_only_the_catalogue_knows_of_either_family():
    root = Path(pparc.__file__).parent
    for layer in LAYERS[LAYERS.index("catalogue") + 1 :]:
        for path in (root / layer).rglob("*.py"):
            assert not any(name.startswith("pparc.analysers") for name in imports(path)), path


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "pparc", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & HEAVY
