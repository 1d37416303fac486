import logging

import pytest

from pparc.base.progress import progress


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("tqdm.std.time", lambda: now[0])
    return now


def work(clock, seconds):
    for _ in progress(range(2), desc="outer"):
        for _ in progress(range(seconds), desc="parsing", unit="sentence"):
            clock[0] += 1


def test_without_a_terminal_long_work_logs_a_plain_line_a_minute(clock, caplog):
    with caplog.at_level(logging.INFO, "pparc"):
        work(clock, 150)
    inner = [line.split()[2] for line in caplog.messages if line.startswith("parsing")]
    assert inner == ["60/150", "120/150"] * 2
    assert all(line.startswith(("parsing: ", "outer: ")) for line in caplog.messages)


@pytest.mark.parametrize(("level", "seconds"), [(logging.INFO, 25), (logging.WARNING, 150)])
def test_short_or_quiet_work_says_nothing(clock, caplog, capsys, level, seconds):
    with caplog.at_level(level, "pparc"):
        work(clock, seconds)
    assert (caplog.messages, capsys.readouterr().err) == ([], "")
