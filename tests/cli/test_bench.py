import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

import pparc
import released
from pparc.timing import benchmark

MODEL = released.FOLDER / "hc.pparc"  # with no tagger


def test_every_figure_is_reported(run):
    Path("text.txt").write_text("She cut the bread with a knife. It rained.")
    result = run("bench text.txt --seconds 0.1 --threads 3 --json --model", MODEL).json
    assert (result["words"], result["tags"], result["threads"]) in [
        (n, "predicted", 3) for n in (8, 11)
    ]
    assert list(result["words_per_second_by_threads"]) == ["1", "2", "3"]
    assert 0 < result["sentence_ms"] <= result["sentence_p99_ms"]
    assert result["peak_mb"] > 10 and result["load_seconds"] > 0
    assert result["pps_per_second"] == pytest.approx(result["words_per_second"] / result["words"])
    assert result["instruction_set"] in ("baseline", "avx2", "avx512")
    assert result["text_words_per_cpu_second"] > 0 < result["words_per_cpu_second"]


def test_timed_text_is_new_to_the_model_and_passes_stop_in_time(sample, monkeypatch):
    """Each reading of this clock is a second after the last, so no real time is measured."""
    clocks = SimpleNamespace(**vars(time) | {"perf_counter": count().__next__})
    monkeypatch.setattr(benchmark, "time", clocks)
    histories, texts = [], []
    monkeypatch.setattr(
        benchmark, "attach", lambda text, **how: texts.append(text) or pparc.attach(text, **how)
    )

    def load():
        model, history = pparc.load_model(MODEL).set_params(tagger=pparc.load("fast")), []
        decide = model.decide
        model.decide = lambda batch, **how: history.append(list(batch)) or decide(batch, **how)
        histories.append(history)
        return model

    result = benchmark.run_benchmark(load, lambda _: sample[1:], threads=1, seconds=10)
    (_, _, *batched), _, (_, *single) = histories
    assert result.text_words_per_second > 0 and texts[1].startswith(sample[1].text)
    first_pass = [sentence.words for batch in batched[:2] for sentence in batch]
    assert first_pass == [sentence.words for sentence in sample[1 : len(first_pass) + 1]]
    assert result.words == sum(map(len, first_pass)) == 2 * result.words_per_second
    assert result.sentence_ms == 1000 and [len(batch) for batch in single] == [1]
    assert all(sentence.heads is None for batch in batched for sentence in batch)
    assert "words with given tags" in str(result)


@pytest.mark.parametrize("arguments", ["empty.txt", "missing.txt", "--seconds 0", "--seconds nan"])
def test_bad_arguments_get_one_line(run, arguments):
    Path("empty.txt").touch()
    result = run(f"bench {arguments} --model", MODEL)
    assert (result.status, result.err.count("\n")) == (2, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands a peak down")
def test_peak_memory_is_not_that_of_the_parent_process():
    ballast = b"x" * 400_000_000
    script = "from pparc.base.resources import peak_megabytes; print(peak_megabytes())"
    assert 10 < float(subprocess.check_output([sys.executable, "-c", script])) < len(ballast) / 1e6
