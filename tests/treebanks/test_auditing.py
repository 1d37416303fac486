import json
from pathlib import Path

import numpy as np
import pytest

import pparc
from pparc.cli.main import main
from pparc.evaluation.tsv import write_tsv
from pparc.treebanks import auditing
from pparc.treebanks.reviews import COLUMNS
from trees import Prefers, soup, tree


@pytest.fixture
def treebank(tmp_path, monkeypatch):
    """Three sentences with ids, each with its PP under the noun."""
    monkeypatch.chdir(tmp_path)
    pparc.write_treebank([soup(3).replace(words=[*soup().words[:5], "=1+1", "."])], "one")
    text = Path("one").read_text()
    Path("old.conllu").write_text("".join(f"# sent_id = -{i}\n{text}" for i in range(3)))
    return pparc.read_treebank("old.conllu")


def test_a_head_inside_the_phrase_is_passed_over():
    sentence = tree(
        "ate/VERB/0/root soup/NOUN/1/obj with/ADP/4/case cups/NOUN/2/nmod sold/VERB/4/acl"
    )
    assert pparc.audit([sentence], Prefers(5, 0.6, {2: 0.3})) == []
    (suspect,) = pparc.audit([sentence], Prefers(5, 0.6, {1: 0.3}))
    assert (suspect.proposed, suspect.relation, suspect.probability) == (1, "obl", 0.3)


def test_what_only_the_pretrained_model_doubts_ranks_low():
    def probability(own):
        found = pparc.audit([soup(3)], own, pretrained=Prefers(2, 0.99))
        return found[0].probability if found else 0

    assert probability(Prefers(2)) > 0.9
    assert 0.5 < probability(Prefers(3)) < 0.8
    assert probability(Prefers(3, 0.999)) == 0


def test_what_the_treebank_does_time_after_time_ranks_below_a_lone_oddity():
    odd = soup(3).replace(words=[*soup().words[:3], "at", *soup().words[4:]])
    first, *others = pparc.audit([*[soup(3)] * 10, odd], Prefers(2), pretrained=Prefers(2, 0.99))
    assert first.sentence is odd
    assert first.probability > 0.9 > 0.75 > max(other.probability for other in others)


def test_a_pretrained_model_that_has_seen_the_treebank_is_left_out(sample, ranker):
    alone = pparc.audit(sample, Prefers(2))
    assert pparc.audit(sample, Prefers(2), pretrained=ranker) == alone != []


@pytest.mark.parametrize(
    ("flags", "changed"),
    [
        ("", {}),
        ("--seed 3", {"seed": 3}),
        ("--pretrained fast", {}),
        ("--language de --pretrained none", {}),
        ("--language de --pretrained other.pparc --seed 3", None),
        ("--language de --pretrained other.pparc --epochs 2", {"epochs": 2}),
    ],
)
def test_a_flag_changes_only_its_own_setting(flags, changed, treebank, monkeypatch):
    trained = []

    def record(model, instances, folds):
        trained.append((type(model), model.get_params()))
        return Prefers(2).predict_proba(instances)

    monkeypatch.setattr(auditing, "_out_of_fold", record)
    for module in ("cli.settings", "treebanks.auditing"):
        monkeypatch.setattr(f"pparc.{module}.load_model", lambda *_, **__: Prefers(2))
    assert main(["audit", "old.conllu", "--language", "en", *flags.split()]) == 0
    default = auditing.default_ranker()
    assert trained == ([] if changed is None else [(type(default), default.get_params() | changed)])


def test_suspects_are_grouped_by_tags_or_by_a_head_word_that_recurs():
    others = [soup(3).replace(words=[*"ab", noun, "with", *"def"]) for noun in ("tea", "ham")]
    patterns = pparc.audit([*others, *[soup(3)] * 3], Prefers(2)).patterns()
    assert [(name, len(group)) for name, group in patterns.items()] == [
        ('with: "soup" → VERB', 3),
        ("with: NOUN → VERB", 2),
    ]


def test_a_suspect_names_the_other_lines_that_it_would_change(tmp_path):
    parse = tree("ate/VERB/0/root a/NOUN/1/obj in/ADP/4/case b/NOUN/2/nmod ,/PUNCT/2/punct")
    pparc.write_treebank([parse], tmp_path / "tree")
    (suspect,) = pparc.audit(pparc.read_treebank(tmp_path / "tree"), Prefers(1))
    assert (suspect.line, suspect.other_lines) == (4, (5,))


@pytest.mark.parametrize("form", ["json", "cut json", "jsonl", "tsv", "released keys"])
def test_accepted_rows_change_their_own_lines_alone(form, treebank, capsys):
    rows = [suspect.as_dict() for suspect in pparc.audit(treebank, Prefers(2))[1:]]
    if form == "tsv":
        write_tsv(COLUMNS, ([*row.values()] for row in rows), "rows")
    else:
        texts = {
            "json": json.dumps(rows, indent=1),
            "cut json": "".join(f",{json.dumps(row)}\n" for row in rows),
            "jsonl": "".join(f"{json.dumps(row)}\n" for row in rows),
            "released keys": json.dumps([{key: row[key] for key in COLUMNS[:5]} for row in rows]),
        }
        Path("rows").write_text(texts[form])
    assert main(["audit", "old.conllu", "--apply", "rows", "-o", "new.conllu", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"changed": 2, "skipped": 0}
    first, rest = Path("old.conllu").read_text().split("\n\n", 1)
    assert Path("new.conllu").read_text() == first + "\n\n" + rest.replace("3\tnmod", "2\tobl")


def test_rows_that_do_not_fit_are_counted_in_the_status(treebank, capsys):
    first, second, _ = (suspect.as_dict() for suspect in pparc.audit(treebank, Prefers(2)))
    Path("rows").write_text(json.dumps([first, second | {"sent_id": "gone"}]))
    line = ["audit", "old.conllu", "--apply", "rows", "-o", "new.conllu"]
    assert (main(line), "skipped 1 row;" in capsys.readouterr().err) == (3, True)
    assert [s.heads[5] for s in pparc.read_treebank("new.conllu")] == [2, 3, 3]
    assert main([*line, "--skip-invalid"]) == 0


def test_a_table_with_verdicts_is_applied_and_settles_the_next_audit(treebank):
    rows = [[*suspect.as_dict().values()] for suspect in pparc.audit(treebank, Prefers(2))]
    verdicts = zip(rows, ["Rejected", "accepted", ""], strict=True)
    write_tsv([*COLUMNS, "Verdict"], ([*row, verdict] for row, verdict in verdicts), "rows")
    applied = pparc.apply_audit(treebank, "rows")
    assert ([s.heads[5] for s in applied.sentences], applied.skipped) == ([3, 2, 3], {})
    again = pparc.audit(applied.sentences, Prefers(1), reviewed="rows")
    assert [suspect.sent_id for suspect in again] == ["-2"]
    assert [row["sent_id"] for row in again.rejected] == ["-0", "-1"]


def test_scoring_in_parts_changes_nothing(sample, ranker, monkeypatch):
    instances = pparc.extract(sample)
    monkeypatch.setattr(auditing, "_PPS_AT_ONCE", 7)
    parts, whole = auditing._predict(ranker, instances), ranker.predict_proba(instances)
    assert np.concatenate(parts) == pytest.approx(np.concatenate(whole), abs=1e-5)


def test_a_row_finds_its_sentence_after_lines_have_moved(treebank):
    suspects = pparc.audit(treebank, Prefers(2))
    pparc.write_treebank(treebank[::-1], "reversed")
    applied = pparc.apply_audit(pparc.read_treebank("reversed"), suspects[:1])
    assert [s.heads[5] for s in applied.sentences] == [3, 3, 2]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"sent_id": "gone"}, "no sentence has the sent_id"),
        ({"position": 3}, "no longer a PP"),
        ({"head": 1}, "head is now word 3"),
        ({"proposed": 3}, "already has"),
        ({"proposed": 99}, "no word 99"),
        ({"proposed": "two"}, "no whole number"),
        ({"object": "fork"}, "its object is 'fork'"),
        ({"relation": "ob\tl"}, "no relation"),
        ({"proposed": 5, "proposed_word": "a"}, "cycle"),
        ({"relation": "nsubj"}, "too-many-subjects"),
    ],
)
def test_a_row_that_does_not_fit_is_skipped_with_the_reason(change, reason, treebank):
    first, second, _ = pparc.audit(treebank, Prefers(2))
    applied = pparc.apply_audit(treebank, [first, second.as_dict() | change, first])
    assert (applied.changed, list(applied.skipped)) == (1, [2, 3])
    assert reason in applied.skipped[2]
    assert applied.sentences[1:] == treebank[1:]


@pytest.mark.parametrize("text", ['[{"head": 1', "[1]", '{"a": 1}', "a\tb\n1\t2\n"])
def test_a_file_of_something_else_is_refused_and_nothing_is_written(text, treebank):
    Path("rows").write_text(text)
    assert main(["audit", "old.conllu", "--apply", "rows", "-o", "new.conllu"]) == 2
    assert not Path("new.conllu").exists()


def test_terminal_escapes_in_a_treebank_are_shown_as_text(tmp_path, capsys):
    sentence = soup().replace(words=["She", "a\x1b[2Jte", "soup", "wi\x1b[2Jth", "a", "cup", "."])
    path, model = str(tmp_path / "treebank"), str(tmp_path / "model")
    pparc.write_treebank([sentence] * 8, path)
    pparc.Closest(tagger=False).fit([soup()] * 8).save(model)
    for command in (["audit", path, "--model", model], ["eval", model, path]):
        assert main(command) == 0
        out = capsys.readouterr().out
        assert "\x1b" not in out
        assert "wi\\u001b[2" in out
