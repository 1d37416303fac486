"""How fast a model runs on this machine, on the user's own text."""

import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from pparc.attaching.texts import attach
from pparc.base import extension
from pparc.base.errors import InputError
from pparc.base.progress import note
from pparc.base.resources import peak_megabytes, thread_count
from pparc.corpus.sentence import Sentence, batches
from pparc.evaluation.breakdown import format_table
from pparc.loading.files import able_to_tag
from pparc.models.model import Model
from pparc.parsing.hook import PPArcHook
from pparc.text.language import language_of

SECONDS = 20.0
_MOST_WORDS = 200_000
_BATCH_WORDS = 20_000  # as in `Model.attach`
_PROBE = "Zoë sent the parcel from Oslo to a friend of hers in May ."


class Rate(NamedTuple):
    words: int
    pps: int
    seconds: float
    cpu_seconds: float  # of all threads together

    @property
    def words_per_cpu_second(self) -> float:
        return self.words / max(self.cpu_seconds, time.get_clock_info("process_time").resolution)

    @property
    def words_per_second(self) -> float:
        return self.words / self.seconds


@dataclass(frozen=True)
class Benchmark:
    """Times are by the clock on the wall, unless they say CPU."""

    instruction_set: str
    threads: int
    words: int  # in the first pass
    tags: str  # "given" or "predicted"
    text_words_per_second: float  # from raw text to rows
    text_words_per_cpu_second: float
    words_per_second: float
    words_per_cpu_second: float
    pps_per_second: float
    sentence_ms: float
    sentence_p99_ms: float
    load_seconds: float
    peak_mb: float | None  # unknown on Windows
    words_per_second_by_threads: dict[int, float]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows = [
            ["From raw text to rows", f"{self.text_words_per_second:,.0f}", "words/s"],
            ["", f"{self.text_words_per_cpu_second:,.0f}", "words/CPU s"],
            ["Loading, to the first answer", f"{self.load_seconds:.2f}", "s"],
            ["Peak memory", f"{self.peak_mb:,.0f}" if self.peak_mb else "-", "MB"],
            ["From words to PPs, over unseen text", f"{self.words_per_second:,.0f}", "words/s"],
            ["", f"{self.words_per_cpu_second:,.0f}", "words/CPU s"],
            ["", f"{self.pps_per_second:,.0f}", "PPs/s"],
            ["One sentence at a time, median", f"{self.sentence_ms:.2f}", "ms"],
            ["  99th percentile", f"{self.sentence_p99_ms:.2f}", "ms"],
        ]
        for threads, rate in self.words_per_second_by_threads.items():
            rows.append([f"Later passes, threads: {threads}", f"{rate:,.0f}", "words/s"])
        setting = f"{self.words:,} words with {self.tags} tags; threads: {self.threads}"
        return f"{setting}; {self.instruction_set}\n{format_table(rows)}"


def run_benchmark(
    load: Callable[[], Model],
    read: Callable[[Model], Iterable[Sentence]],
    threads: int | None = None,
    seconds: float = SECONDS,
) -> Benchmark:
    """Measure the model that `load` gives, on the sentences that `read` gives for that model.

    Models remember the words they have looked up, so the model is loaded afresh for each measure
    of unseen text. The passes stop early, so as to take about `seconds` in all.
    """
    threads = thread_count(threads)
    started = time.perf_counter()
    model = load().set_params(threads=threads)
    load_seconds = time.perf_counter() - started
    model, stream = able_to_tag(
        model, (s.replace(heads=None, relations=None) for s in read(model) if s.words)
    )
    sentences = next(batches(stream, _MOST_WORDS), [])
    if not sentences:
        raise InputError("the input has no words", "give a text or a treebank")
    probe = Sentence(_PROBE.split()) if model.has_tagger else sentences[0]
    load_seconds += _seconds(model.attach, [probe])
    # A slow model gets small batches, so that the last one does not run far past its time.
    words_per_second = len(probe) / _seconds(model.attach, [probe])
    parts = list(batches(sentences, min(_BATCH_WORDS, int(words_per_second * seconds / 10))))

    note("timing batches")
    first = attach_rate(model, parts, 0.2 * seconds)
    peak_mb = peak_megabytes()
    seen = next(batches(sentences, first.words))
    counts = sorted({min(2**power, threads) for power in range(threads.bit_length() + 1)})
    by_threads = {}
    for count in counts:
        model.set_params(threads=count).attach([probe])
        again = cycle(batches(seen, sum(map(len, parts[0]))))
        by_threads[count] = attach_rate(model, again, 0.2 * seconds / len(counts)).words_per_second

    note("timing raw text")
    del model  # before a second copy takes its memory
    from_text = text_rate(load().set_params(threads=threads), parts, 0.2 * seconds)

    note("timing single sentences")
    model, _ = able_to_tag(load().set_params(threads=threads), sentences)
    model.attach([probe])
    median, p99 = np.percentile(sentence_ms(PPArcHook(model), sentences, 0.2 * seconds), [50, 99])
    return Benchmark(
        extension.instruction_set(),
        threads,
        first.words,
        "predicted" if sentences[0].tags is None else "given",
        from_text.words_per_second,
        from_text.words_per_cpu_second,
        first.words_per_second,
        first.words_per_cpu_second,
        first.pps / first.seconds,
        float(median),
        float(p99),
        load_seconds,
        peak_mb,
        by_threads,
    )


def attach_rate(model: Model, parts: Iterable[list[Sentence]], seconds: float) -> Rate:
    """From words to attachments."""
    return _rate(lambda batch: sum(map(len, model.attach(batch))), parts, seconds)


def text_rate(model: Model, parts: list[list[Sentence]], seconds: float) -> Rate:
    """From the sentences' text to the rows of `attach`."""
    texts = ["\n\n".join(sentence.text for sentence in batch) for batch in parts]
    rows = partial(attach, model=model, language=language_of(parts[0][0]))
    rows(parts[0][0].text)  # which starts the model
    waiting = iter(texts)
    return _rate(lambda _: len(rows(next(waiting))), parts, seconds)


def _rate(
    count_pps: Callable[[list[Sentence]], int], parts: Iterable[list[Sentence]], seconds: float
) -> Rate:
    """Batch by batch, until they or the seconds run out."""
    words, pps, spent, cpu_started = 0, 0, 0.0, time.process_time()
    for batch in parts:
        started = time.perf_counter()
        pps += count_pps(batch)
        spent += time.perf_counter() - started
        words += sum(map(len, batch))
        if spent >= seconds:
            break
    return Rate(words, pps, spent, time.process_time() - cpu_started)


def sentence_ms(hook: PPArcHook, sentences: Iterable[Sentence], seconds: float) -> list[float]:
    """The time of each sentence's features, asked for alone, until the seconds run out."""
    times, end = [], time.perf_counter() + seconds
    for sentence in sentences:
        times.append(1000 * _seconds(hook.features, [sentence]))
        if time.perf_counter() >= end:
            break
    return times


def _seconds(work: Callable[[list[Sentence]], object], sentences: list[Sentence]) -> float:
    started = time.perf_counter()
    work(sentences)
    return time.perf_counter() - started
