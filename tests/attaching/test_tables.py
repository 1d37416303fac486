"""Tables in and tables out, from Python."""

import datetime

import pytest

import pparc
from pparc.attaching.columns import TABLE_COLUMNS

pa = pytest.importorskip("pyarrow")
pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")

TEXTS = ["We met in Paris on Monday.", "Thanks!", "Zoë did not go to **Rome** or Oslo."]
DATA = {"body": TEXTS, "day": [datetime.date(2024, 1, day) for day in (1, 2, 3)], "n": [1, None, 3]}
KINDS = [pa.table, pa.record_batch, pandas.DataFrame, polars.DataFrame]


def types_of(table):
    return table.dtypes.to_dict() if isinstance(table, pandas.DataFrame) else table.schema


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table_comes_back_with_the_rows_of_attach(kind):
    given = kind(DATA)
    found = pparc.attach_table(given, "fast", text="body", keep=["day", "n"])
    assert type(found) is type(given)
    rows = pa.table(found).to_pylist()
    assert list(rows[0]) == ["day", "n", *TABLE_COLUMNS]
    wanted = [(i, pp) for i, text in enumerate(TEXTS) for pp in pparc.attach(text, "fast")]
    assert len(rows) == len(wanted) == 3
    for row, (i, pp) in zip(rows, wanted, strict=True):
        assert (row["document"], row["day"], row["n"]) == (i, DATA["day"][i], DATA["n"][i])
        assert TEXTS[i][row["phrase_start"] : row["phrase_end"]] == pp.phrase
        assert row["alternatives"][0]["head"] == pp.alternatives[0].head
        plain = {k: v for k, v in pp.as_dict().items() if not isinstance(v, list | tuple)}
        assert all(row[k] == v for k, v in plain.items() if k in row and k != "document")


@pytest.mark.parametrize("kind", KINDS)
def test_the_types_do_not_depend_on_the_rows(kind):
    full, *others = (
        pparc.attach_table(kind(DATA)[part], "fast", text="body", keep=["n"])
        for part in (slice(3), slice(1, 2), slice(0))
    )
    assert all(len(other) == 0 and types_of(other) == types_of(full) for other in others)


def test_documents_are_counted_across_batches_and_past_bad_texts(monkeypatch):
    monkeypatch.setattr("pparc.attaching.texts.BATCH_WORDS", 5)
    texts = ["Go to bed.", None, "Il parle du livre avec ses amis de Paris.", "Sit on it."] * 3
    table = pandas.DataFrame({"text": texts, "id": range(12)}, index=list("abcdabcdabcd"))
    with pytest.warns(pparc.PparcWarning, match="skipped"):
        found = pparc.attach_table(
            table, "fast", keep=["id"], columns=["document"], skip_invalid=True, threads=2
        )
        with pytest.raises(pparc.InputError, match="index 2"):
            pparc.attach_table(table, "fast")
    assert found.to_dict("list") == dict.fromkeys(["id", "document"], [0, 3, 4, 7, 8, 11])  # noqa: RUF024


def test_languages_keep_their_order_when_each_has_its_own_model(ranker, monkeypatch):
    models = {"en": pparc.load_model("fast"), "de": ranker.clone(epochs=1)}
    models["de"].predictor = ranker.predictor
    monkeypatch.setattr(ranker.metadata, "languages", ())
    monkeypatch.setattr(
        "pparc.loading.model_choice.ModelChoice.for_language", lambda _, code: models[code]
    )
    texts = [
        TEXTS[0],
        "Wir haben uns am Montag in Berlin mit unseren Freunden getroffen.",
        TEXTS[2],
    ]
    found = pparc.attach_table(pa.table({"text": texts}), columns=["phrase"])
    assert found["phrase"].to_pylist() == [pp.phrase for text in texts for pp in pparc.attach(text)]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TEXTS, {}, "expected a table"),
        (pa.table(DATA), {}, "no columns are named 'text'; the table has body, day, n"),
        (pa.table(DATA), {"text": "body", "keep": "n"}, "give a list"),
        (
            pa.table(DATA),
            {"text": "body", "columns": ["lemma_head", "rol"]},
            "no column 'lemma_head'",
        ),
        (pa.table({"text": TEXTS, "role": TEXTS}), {"keep": ["role"]}, "their own column 'role'"),
        (pa.table({"text": [1.5]}), {}, "index 0: expected text"),
    ],
)
def test_a_mistake_is_named(table, options, message):
    with pytest.raises(pparc.InputError, match=message):
        pparc.attach_table(table, "fast", **options)
