import json

import numpy as np
import pytest

import pparc
from pparc.base.errors import InputError
from pparc.corpus.attachment import Attachment
from pparc.corpus.extraction import with_candidates
from pparc.corpus.formats.tuples import Fragment, from_fragments
from pparc.evaluation.accuracy import compare_models, evaluate
from trees import Scripted, soup, tree


class Picks:
    def __init__(self, index, candidate_rule="wide"):
        self.index, self.candidate_rule = index, candidate_rule

    def predict_proba(self, instances):
        return [np.eye(count)[self.index] for count in instances.counts]


def test_a_pp_that_is_not_found_is_wrong():
    answers = [
        [Attachment(2, 4, 6, 0.95)],
        [Attachment(3, 4, 6, 0.55)],
        [Attachment(2, 4, 5, 0.99)],  # the right head for the wrong object
        [],
    ]
    result = evaluate(Scripted(answers), [soup()] * 4)
    assert (result.objects, result.accuracy, result.instances) == ("found", 25, 4)
    assert (result.found_recall, result.found_precision) == pytest.approx((50, 200 / 3))
    assert (result.coverage, result.confident_accuracy) == (25, 100)
    assert result.calibration_error == pytest.approx((5 + 55) / 2)
    assert result.by_candidates == {"3-4": (1, 4)}
    assert json.loads(json.dumps(result.as_dict()))["accuracy"] == 25
    assert "66.7% of those found are real" in str(result)


def test_a_model_cannot_hedge_by_attaching_a_pp_twice():
    hedged = [Attachment(2, 4, 6, 0.4), Attachment(3, 4, 6, 0.6)]
    result = evaluate(Scripted([hedged]), [soup()])
    assert (result.accuracy, result.found_recall, result.found_precision) == (0, 100, 50)


def test_where_prepositions_are_heads_the_object_does_not_matter():
    sentence = tree("ate/VERB/0/ROOT with/ADP/1/prep tea/NOUN/4/compound spoons/NOUN/2/pobj")
    assert evaluate(Scripted([[Attachment(1, 2, 3, 1.0)]]), [sentence]).accuracy == 100


def test_gold_objects_still_count_pps_that_the_rule_drops():
    pronoun = soup(3).replace(tags=["PRON", "VERB", "NOUN", "ADP", "DET", "PRON", "PUNCT"])
    assert evaluate(Picks(-1), [soup(3), pronoun], "gold").accuracy == 100
    result = evaluate(Picks(-1, "paper"), [soup(3), pronoun], "gold")
    assert (result.accuracy, result.candidate_recall, result.found_recall) == (50, 50, None)


def test_two_models_on_tuples():
    rows = [("of", 1)] * 6 + [("with", 0), ("with", 1)]
    instances = from_fragments(
        Fragment(["ate", "cup"], ["VERB", "NOUN"], p, "tea", i) for p, i in rows
    )
    result = compare_models(Picks(0), Picks(1), instances, "found")
    assert (result.fixed, result.broken, result.p_value) == (7, 1, pytest.approx(2 * 9 / 256))
    assert (result.second.objects, result.second.accuracy_without_of) == ("gold", 50)
    assert result.second.by_distance == {"1 before": (7, 7), "2 before": (0, 1)}
    assert json.loads(json.dumps(result.as_dict()))["second"]["accuracy"] == 87.5
    assert "fixes 7 and breaks 1" in str(result)
    assert result.to_html().count('data-outcome="fixed"') == 7


def test_empty_data_is_an_empty_result_and_unlabelled_data_an_error():
    assert "no PPs" in str(evaluate(Scripted([]), []))
    with pytest.raises(InputError, match="no labels"):
        evaluate(Picks(0), with_candidates([soup()], [3], [5]))


def test_measuring_on_training_sentences_is_pointed_out(sample, recwarn):
    model = pparc.Closest(tagger=False).fit(sample[:40], sample[40:45])
    evaluate(model, sample[45:])
    assert not recwarn
    with pytest.warns(pparc.PparcWarning, match="trained on some of these sentences"):
        evaluate(model, sample[:40])
