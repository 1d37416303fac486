"""Whole pipelines, from a file to a file, beside UDPipe and spaCy."""

import importlib.util
import sys
from collections.abc import Iterable
from pathlib import Path

import pparc
from speed.race import Absent, Process, Race, Remote, Runner
from speed.setting import Setting, present

_SPACY_TRANSFORMER = "en_core_web_trf"
_TRANSFORMER_SENTENCES = 80


def _written(setting: Setting, name: str, sentences: Iterable[pparc.Sentence]) -> Path:
    path = setting.temporary / f"{name}.conllu"
    pparc.write_treebank(sentences, path)
    return path


def _count(sentences: list[pparc.Sentence]) -> int:
    return sum(map(len, sentences))


def _train_udpipe(setting: Setting) -> bytes:
    """One epoch of its parser, with the default network."""
    from ufal import udpipe

    reader, train = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(_written(setting, "slice", _udpipe_slice(setting)).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        train.append(sentence)
    error = udpipe.ProcessingError()
    stages = "none", "none", "iterations=1"
    model = udpipe.Trainer.train("morphodita_parsito", train, udpipe.Sentences(), *stages, error)
    if error.occurred():
        raise SystemExit(error.message)
    return model


def _udpipe_slice(setting: Setting) -> list[pparc.Sentence]:
    return setting.sentences("train", 200, 40)


def _peers(setting: Setting, race: Race, source: Path) -> None:
    count, output = race.runners[0].amount, setting.temporary / "peer.conllu"
    if importlib.util.find_spec("ufal"):
        model = setting.work / "speed" / f"{len(_udpipe_slice(setting))}.udpipe"
        if not model.exists():
            model.parent.mkdir(parents=True, exist_ok=True)
            model.write_bytes(_train_udpipe(setting))
        race.runners += [
            Remote(name, Process("udpipe", model, source, output, options), count, [1])
            for name, options in [("UDPipe", ""), ("UDPipe, greedy", "beam_search=1")]
        ]
    else:
        race.notes.append("UDPipe is not installed")
    _add_small_spacy(setting, race, "spacy", source, output, "tok2vec", "parser")


def _add_small_spacy(setting: Setting, race: Race, job: str, *arguments: object) -> None:
    small = setting.spacy_small
    if importlib.util.find_spec("spacy") and (
        Path(small).is_dir() or importlib.util.find_spec(small)
    ):
        work = Process(job, small, *arguments)
        race.runners.append(Remote("spaCy, small", work, race.runners[0].amount, [1]))
    else:
        race.notes.append("spaCy's small model is not installed")


def _parsing(setting: Setting, title: str, parser: Path | str) -> Race:
    gold = setting.sentences("test", None, 150)
    source = _written(setting, "blind", (sentence.blind() for sentence in gold))
    output = setting.temporary / "parsed.conllu"
    ours = Remote("pparc", Process("pparc_parser", parser, source, output), _count(gold))
    accuracy = f"UAS {pparc.score(gold, output).uas:.1f}"
    race = Race(title, "words", [ours], notes=[accuracy])
    _peers(setting, race, source)
    return race


def first_order(setting: Setting) -> Race:
    parser = setting.first_order or setting.trained_parser(1, None)
    return _parsing(setting, "First-order parsing", parser)


def bundled(setting: Setting) -> Race:
    return _parsing(setting, "Parsing with `fast`", present(setting.parser))


def training(setting: Setting) -> Race:
    """Our time is that of the whole fit, with its tagger and pruner, shared among the epochs."""
    train, epochs = setting.sentences("train", 1_500, 150), pparc.Parser().epochs

    def fit(threads: int) -> None:
        pparc.Parser(order=1, threads=threads).fit(train, train[:20])

    ours = Runner("pparc", fit, epochs * _count(train))
    race = Race("First-order parser training", "words", [ours])
    if importlib.util.find_spec("ufal"):
        count = _count(_udpipe_slice(setting))
        race.runners.append(Runner("UDPipe", lambda _: _train_udpipe(setting), count, [1]))
    else:
        race.notes.append("UDPipe is not installed")
    return race


def _attaching(setting: Setting, title: str, model: str, count: int | None) -> Race:
    def file_of(count: int | None) -> tuple[Path, int]:
        sentences = setting.sentences("test", count, 20)
        return _written(setting, f"words-{len(sentences)}", sentences), _count(sentences)

    source, words = file_of(count)
    ours = Remote("pparc", Process("pparc_attacher", model, source), words, threads=[1])
    race = Race(title, "words", [ours])

    if setting.spacy_python or importlib.util.find_spec(_SPACY_TRANSFORMER):
        source, words = file_of(_TRANSFORMER_SENTENCES)
        files, pipes = (
            (source, setting.temporary / "peer.conllu"),
            ("transformer", "tagger", "parser"),
        )
        python = setting.spacy_python or sys.executable
        job = Process("spacy", _SPACY_TRANSFORMER, *files, *pipes, python=python)
        race.runners.append(Remote("spaCy, transformer", job, words, [1]))
    else:
        print("spaCy's transformer model is not installed", file=sys.stderr)
    return race


def with_encoder(setting: Setting) -> Race:
    if setting.quick:
        raise Absent("the encoder is too large for a quick run")
    model = present(setting.accurate)
    return _attaching(setting, "Words to PPs, `accurate`", model, _TRANSFORMER_SENTENCES)


def without_encoder(setting: Setting) -> Race:
    return _attaching(setting, "Words to PPs, `fast`", present(setting.parser), None)
