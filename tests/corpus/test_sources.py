import json
import random

import pytest

from pparc.base.errors import InputError, PparcWarning
from pparc.corpus.extraction import extract
from pparc.corpus.formats.jsonl import records, write_instances
from pparc.corpus.formats.sources import read_data
from pparc.corpus.formats.treebank import format_treebank
from trees import random_tree, soup

BELINKOV = {
    "preps.words": "with\nof\n",
    "children.words": "spoon\ntea\n",
    "heads.words": "ate soup\ncup\n",
    "heads.pos": "1\t-1\n-1\n",
    "heads.next.pos": "NN\n\n",
    "labels": "1\n1\n",
    "nheads": "2\n1\n",
}


def belinkov(folder, save=str, **changes):
    for part, text in BELINKOV.items():
        (folder / f"set.{part}").write_bytes(save(changes.get(part, text)).encode())
    return folder / "set"


@pytest.mark.parametrize(
    "save", [str, str.rstrip, lambda text: "\ufeff" + text.replace("\n", " \r\n") + "\r\n"]
)
def test_belinkov_files(tmp_path, save):
    instances = read_data(belinkov(tmp_path, save))
    assert list(map(repr, instances)) == [
        "<Instance [ate] soup | with spoon>",
        "<Instance [cup] | of tea>",
    ]
    assert instances.tags[:4] == ["VERB", "NOUN", "ADP", "NOUN"]
    assert instances[::-1].next_tags == ["", "", "", "NN", "", "", ""]
    assert list(read_data(tmp_path / "set.labels")) == list(instances)


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("labels", "1\n", "labels:2: it has 1 lines"),
        ("labels", "1\n2\n", "labels:2: expected a number from 1 to 1"),
        ("nheads", "3\n1\n", "nheads:1"),
        ("heads.pos", "1 0\n-1\n", "heads.pos:1"),
        ("heads.next.pos", "A B C\n\n", "next.pos:1"),
        ("children.words", "spoon\ngreen tea\n", "children.words:2"),
    ],
)
def test_belinkov_files_must_agree(tmp_path, part, text, message):
    with pytest.raises(InputError, match=message):
        read_data(belinkov(tmp_path, **{part: text}))


def test_rrr_is_normalised_and_checked(tmp_path):
    path = tmp_path / "quadruples"
    path.write_text("1 Rose 4,500.5 In 1989 V\n\n2\tsaw\t3M\tof\tOhio\tN\n")
    assert list(map(repr, read_data(path))) == [
        "<Instance [rose] NUMBER | in YEAR>",
        "<Instance saw [3m] | of ohio>",
    ]
    path.write_text(path.read_text() + "3 saw man with N\n")
    with pytest.raises(InputError, match="quadruples:4: "):
        read_data(path)
    with pytest.warns(PparcWarning, match="skipped 1 "):
        assert len(read_data(path, skip_invalid=True)) == 2


def test_json_lines_keep_everything(tmp_path):
    rng, path = random.Random(0), tmp_path / "instances.gz"
    trees = extract([soup(), soup(), *(random_tree(rng) for _ in range(80))], convention="ud")
    for instances in (trees.select(range(len(trees))), read_data(belinkov(tmp_path))):
        assert write_instances([instances], path) == len(instances)
        again = read_data(path)
        assert list(again) == list(instances)
        for name in ("has_sentences", "labelled", "convention", "candidate_rule", "next_tags"):
            assert getattr(again, name) == getattr(instances, name)


def test_a_minimal_json_line_is_enough(tmp_path):
    (tmp_path / "t").write_text('{"preposition": "of", "object": "tea", "candidates": ["cup"]}')
    instances = read_data(tmp_path / "t")
    assert (instances.words, instances.labelled) == (["cup", "of", "tea"], False)
    (tmp_path / "t").write_text((tmp_path / "t").read_text().replace("}", ', "label": 0.0}'))
    assert read_data(tmp_path / "t")[0].head == 1


@pytest.mark.parametrize(
    "change",
    [
        {"label": 3},
        {"label": "1"},
        {"positions": {"preposition": 4, "object": 8, "candidates": [1, 2]}},
        {"positions": {"preposition": 4, "object": 6, "candidates": [2, 1]}},
        {"positions": {"preposition": 4, "object": 6, "candidates": []}},
        {"sentence": {"words": ["a"] * 7, "tags": ["X"]}},
        {"sentence": {"words": ["a"] * 7, "heads": [1] * 7}},
        {"sentence": {"words": ["\ud800"] * 7}},
        {"sentence": None},
        {"convention": {"heads": "preposition", "side": "pre"}},
        {"candidate_rule": []},
    ],
)
def test_a_bad_json_line_is_named(tmp_path, change):
    (good,) = records(extract([soup()]))
    (tmp_path / "t").write_text(f"{json.dumps(good)}\n{json.dumps(good | change)}\n")
    with pytest.raises(InputError, match="t:2: "):
        read_data(tmp_path / "t")


@pytest.mark.parametrize("line", ['{"preposition": ', "[" * 10_000, "3"], ids=len)
def test_broken_json_is_an_input_error(tmp_path, line):
    (good,) = records(extract([soup()]))
    (tmp_path / "t").write_text(f"{json.dumps(good)}\n{line}")
    with pytest.raises(InputError, match="t:2: "):
        read_data(tmp_path / "t")


def test_a_pipe_is_recognised_and_read_once(monkeypatch, tmp_path):
    (tmp_path / "t").write_text("".join(format_treebank([soup()])))
    with (tmp_path / "t").open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        assert read_data("-") == [soup()]


def test_the_wrong_kind_is_named_unless_a_format_is_given(tmp_path):
    (tmp_path / "t").write_text("the 0.1 0.2\n")
    with pytest.raises(InputError, match="seems to be word vectors"):
        read_data(tmp_path / "t")
    with pytest.raises(InputError, match="expected 10 columns"):
        read_data(tmp_path / "t", format="conllu")


@pytest.mark.parametrize(
    ("name", "count", "closest"),
    [("belinkov-en:test", 1951, 81.8), ("belinkov-ar:test", 3647, 63.4), ("rrr:test", 3097, 59.0)],
)
def test_the_closest_candidate_scores_as_published(data, name, count, closest):
    instances = read_data(name)
    accuracy = 100 * (instances.labels == instances.counts - 1).mean()
    assert (len(instances), round(accuracy, 1)) == (count, closest)
