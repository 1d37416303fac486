import json
import tracemalloc

import pytest

from pparc.base.errors import InputError, PparcWarning
from pparc.corpus.formats.treebank import format_treebank, read_treebank, write_treebank
from pparc.evaluation.scores import compare, score
from trees import soup, tree


def test_a_score_by_hand():
    relabelled = soup().replace(relations=["nsubj:pass", "root", "iobj", *soup().relations[3:]])
    result = score([soup(), soup()], [soup(3), relabelled])
    assert (result.uas, result.las) == pytest.approx((100 * 13 / 14, 100 * 12 / 14))
    assert (result.pp_accuracy, result.pps, result.by_distance) == (50, 2, {"2 before": (1, 2)})
    assert json.loads(json.dumps(result.as_dict()))["by_preposition"]["with"]["accuracy"] == 50
    assert "92.86" in str(result)


def test_nothing_scores_as_empty():
    assert (score([], []).words, compare([], [], []).p_value) == (0, 1)
    assert "no PPs" in str(score([], []))


def test_a_comparison_counts_fixed_and_broken_pps():
    result = compare([soup()] * 9, [soup(3)] * 8 + [soup()], [soup()] * 7 + [soup(1), soup(3)])
    assert (result.fixed, result.broken, result.errors_removed) == (7, 1, 75)
    assert result.p_value == result.uas_p_value == pytest.approx(2 * 9 / 256)
    assert "7 fixed and 1 broken" in str(result)
    assert result.as_dict()["after"]["pps"] == 9


@pytest.mark.parametrize(
    ("parses", "message"),
    [
        ([soup()], "gold:9: .*system ends before"),
        ([soup()] * 3, "system:17: .*gold ends before"),
        ([soup(), soup().replace(words=[*soup().words[:6], "!"])], "system:15: found '!'"),
        ([soup(), tree("She/PRON/0/root")], "system:9: found 1 words"),
        ([soup(), soup().blind()], "system:9: .*no heads"),
    ],
)
def test_files_must_hold_the_same_words(tmp_path, parses, message):
    write_treebank([soup(), soup()], tmp_path / "gold")
    write_treebank(parses, tmp_path / "system")
    with pytest.raises(InputError, match=message):
        score(tmp_path / "gold", tmp_path / "system")


def test_a_sentence_skipped_in_one_file_is_skipped_in_both(tmp_path):
    write_treebank([soup(3), soup(), soup(3)], tmp_path / "gold")
    (tmp_path / "system").write_text("1\tbad\n\n" + "".join(format_treebank([soup()])) + "1\tbad\n")
    with pytest.warns(PparcWarning, match="skipped 2 "):
        result = score(tmp_path / "gold", tmp_path / "system", skip_invalid=True)
    assert (result.sentences, result.uas) == (1, 100)


def test_a_parse_in_the_other_convention_draws_a_warning():
    with pytest.warns(PparcWarning, match="convention"):
        score([soup()] * 5, [soup().replace(heads=[2, 0, 2, 2, 6, 4, 2])] * 5)


def test_memory_does_not_grow_with_the_corpus():
    def peak(count):
        gold, parse = soup(), soup(3)
        tracemalloc.start()
        score(
            (gold.replace() for _ in range(count)), (parse for _ in range(count)), gold_convention
        )
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    gold_convention = score([soup()], [soup()]).convention
    assert peak(2400) < 1.5 * peak(600)


def test_scores_equal_the_official_scorers(data, tmp_path):
    from udtools import udeval

    gold, system = data / "ud" / "en_ewt-ud-test.conllu", tmp_path / "system.conllu"
    write_treebank(read_treebank(data / "parsed" / "udpipe.en_ewt-test.conllu.gz"), system)
    official = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, system)))
    ours = score(gold, system)
    assert (ours.uas, ours.las) == pytest.approx([100 * official[m].f1 for m in ("UAS", "LAS")])
    assert (ours.pps, round(ours.pp_accuracy, 2)) == (1736, 71.72)
