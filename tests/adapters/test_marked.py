import numpy as np
import pytest

import planted
import pparc
from pparc.adapters.marked import MarkedHook
from pparc.adapters.rows import arc_rows
from pparc.predicting.columns import annotate, annotate_out_of_fold
from trees import soup


def plain(all_rows):
    return [sorted(np.asarray(rows).tolist()) for rows in all_rows]


def marked(path, *marks):
    pparc.write_treebank([soup().with_misc({6: {"PPFeatures": mark}}) for mark in marks], path)
    return path


@pytest.mark.parametrize(("convention", "mode"), [("ud", "rich"), ("preposition", "plain")])
def test_files_give_what_the_hook_gives(sample, tmp_path, convention, mode):
    train, dev = sample[:120], sample[110:]
    hook = pparc.PPArcHook(pparc.BackOff(tagger=False).fit(train), convention, mode=mode)
    pparc.write_treebank(annotate_out_of_fold(hook, train), tmp_path / "train")
    pparc.write_treebank(annotate(hook, dev), tmp_path / "dev")
    stored = MarkedHook(tmp_path / "train", tmp_path / "dev", mode=mode)
    assert stored.feature_names == hook.feature_names
    assert plain(arc_rows(stored, train, out_of_fold=True)) == plain(hook.cross_fit(train))
    assert plain(arc_rows(stored, dev)) == plain(hook.features(dev))
    assert plain(stored.cross_fit(train[7:60:3])) == plain(hook.cross_fit(train)[7:60:3])

    with pytest.raises(pparc.InputError, match=r"sample\.conllu:\d+: .* not in any marked file"):
        stored.features(train)
    with pytest.raises(pparc.InputError, match="mark the parser's own training set"):
        stored.cross_fit(dev)
    backed = MarkedHook(tmp_path / "train", tmp_path / "dev", hook=hook)
    assert plain(backed.features(sample)) == plain(hook.features(sample))


@pytest.mark.parametrize("mode", ["rich", "plain"])
def test_files_give_the_stacked_heads_beside_the_pp_arcs(ranker, tmp_path, mode):
    train, dev = planted.sentences(10), planted.sentences(10, 1)
    hook, paths = pparc.PPArcHook(ranker, mode=mode), (tmp_path / "train", tmp_path / "dev")
    pparc.write_treebank(annotate_out_of_fold(hook, train, stack=True), paths[0])
    pparc.write_treebank(annotate(hook, dev, stack=True), paths[1])
    for stack, live in enumerate([hook, hook.stacked()]):
        stored = MarkedHook(*paths, mode=mode, stack=bool(stack))
        assert stored.feature_names == live.feature_names
        assert plain(stored.cross_fit(train)) == plain(live.cross_fit(train))
        assert plain(stored.features(dev)) == plain(live.features(dev))


def test_repeated_sentences_keep_their_own_features(tmp_path):
    hook = MarkedHook(marked(tmp_path / "train", "2:pp_best", "3:pp_best", ""))
    assert plain(hook.cross_fit([soup()] * 3)) == [[[6, 2, 0]], [[6, 3, 0]], []]


@pytest.mark.parametrize("mark", ["2:unheard_of", "8:pp_best", "-1:pp_best", "pp_best"])
def test_a_bad_mark_is_reported_at_its_line(tmp_path, mark):
    with pytest.raises(pparc.InputError, match="is not a head in the sentence") as caught:
        MarkedHook(marked(tmp_path / "train", mark))
    assert mark in (tmp_path / "train").read_text().splitlines()[caught.value.line - 1]


def test_an_unmarked_treebank_is_refused(tmp_path):
    pparc.write_treebank([soup()], tmp_path / "train")
    with pytest.raises(pparc.InputError, match="no word has PPFeatures"):
        MarkedHook(tmp_path / "train")
