"""Runs the manual's examples, each page's in order, on small files with the names that they use."""

import ast
import doctest
import inspect
import re
import shlex
from pathlib import Path

import pytest

import pparc
from pparc.cli.main import argument_parser, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Blocks of Python or of pparc commands. A fragment that cannot run is fenced as `py`."""
    blocks = r"^```(python|sh(?=\npparc))\n(.*?)^```"
    return re.findall(blocks, page.read_text("utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def vectors(sample):
    words = [word for sentence in sample for word in sentence.words]
    return pparc.reduce_dimensions(pparc.load_vectors("fast", words=words), 24)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples(page, sample, vectors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, part in [("train", sample[:60]), ("dev", sample[60:80]), ("test", sample[80:100])]:
        pparc.write_treebank(part, f"{name}.conllu")
    Path("text.txt").write_text(" ".join(sentence.text for sentence in sample[100:]), "utf-8")
    pparc.save_vectors(vectors, "vectors.bin")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            assert (program, main(arguments)) == ("pparc", 0), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_every_name_and_command_is_in_the_manual():
    api, commands = ((ROOT / "docs" / f"{n}.md").read_text("utf-8") for n in ("api", "commands"))
    assert [name for name in pparc.__all__ if f"`{name}`" not in api] == []
    listed = re.findall(r"^    ([a-z-]+)", argument_parser().format_help(), re.M)
    assert len(listed) > 10
    assert [name for name in listed if f"| `{name}" not in commands] == []


@pytest.mark.parametrize(
    "name", [n for n in pparc.__all__ if inspect.isfunction(getattr(pparc, n))]
)
def test_a_public_function_documents_its_arguments_and_has_an_example(name):
    function = getattr(pparc, name)
    text = inspect.getdoc(function)
    prose = text.partition(">>>")[0]
    arguments = inspect.signature(function).parameters
    assert [argument for argument in arguments if not re.search(rf"\b{argument}\b", prose)] == []
    code = "".join(example.source for example in doctest.DocTestParser().get_examples(text))
    calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    own = [call for call in calls if ast.unparse(call.func) in (name, f"pparc.{name}")]
    assert own, "no example calls it"
    for call in own:  # Raises if the example does not suit the signature.
        inspect.signature(function).bind(*call.args, **{k.arg: None for k in call.keywords})
