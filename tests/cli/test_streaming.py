import subprocess
import sys
import threading
from itertools import takewhile
from pathlib import Path

import pytest

import released
from pparc.predicting import streaming

PPARC = [sys.executable, "-m", "pparc"]
MODEL = released.FOLDER / "context.pparc"
GOOD = b"".join(
    b"%d\t%s\t_\t%s\t_\t_\t_\t_\t_\t_\n" % (number, *word.split(b"/"))
    for number, word in enumerate(b"cut/VERB fish/NOUN with/ADP knife/NOUN".split(), 1)
)


def replies(run, content, flags=""):
    Path("requests").write_bytes(content)
    result = run(f"predict requests --stream {flags} --model", MODEL)
    assert result.status == 0 and result.out.endswith("\n\n"), result.err
    return result.out[:-2].split("\n\n")


def test_a_stream_gives_what_a_file_does(run):
    assert run("predict sample.conllu --stream").out == run("predict sample.conllu").out


def test_each_reply_comes_while_the_input_is_still_open():
    command = [*PPARC, "predict", "-", "--stream", "--model", MODEL]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)  # A reply that is held back never comes.
        watchdog.daemon = True
        watchdog.start()

        def ask(request):
            process.stdin.write(request)
            process.stdin.flush()
            return b"".join(takewhile(bytes.strip, process.stdout))

        first = ask(GOOD + b"\n")
        assert b"PPObject=4" in first
        assert ask(b"1\tcut\n\n").startswith(b"# error = <stdin>:6: expected 10 columns")
        assert ask((GOOD + b"\n").replace(b"\n", b"\r\n")) == first
        process.stdin.close()
        watchdog.cancel()
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("bad", "finding"),
    [
        (b"just some text\n", "expected 10 columns"),
        (GOOD.replace(b"2\tfish", b"7\tfish"), "expected word 2"),
        (GOOD.replace(b"fish", b"f\xe9sh"), "not valid utf-8"),
        (GOOD.replace(b"VERB\t_\t_\t_", b"VERB\t_\t_\t9"), "HEAD is '9'"),
        (b"# " + b"x" * 998 + b"\n" + GOOD, "longer than the limit"),
        (b"x" * 3000 + b"\n" + GOOD, "longer than the limit"),
    ],
)
def test_a_bad_sentence_gets_one_reply_and_disturbs_no_other(run, monkeypatch, bad, finding):
    monkeypatch.setattr(streaming, "MAX_SENTENCE_BYTES", 1000)
    before, error, after = replies(run, b"\n".join([GOOD, bad, GOOD]))
    assert before == after and "PPFeatures=" in after
    assert error.startswith("# error = requests:") and finding in error and "\n" not in error


def test_a_line_past_the_limit_is_refused_as_in_a_file(run, monkeypatch):
    monkeypatch.setattr("pparc.base.limits.MAX_LINE_BYTES", 100)
    (error,) = replies(run, b"# " + b"x" * 100 + b"\n" + GOOD)
    assert error.startswith("# error = requests:1: the line is longer")


def test_requests_as_editors_save_them(run):
    (plain,) = replies(run, GOOD)
    assert replies(run, b"\xef\xbb\xbf" + GOOD.replace(b"\n", b"\r\n")) == [plain]
    assert replies(run, b"\n \n" + GOOD + b"\t\n\n\n" + GOOD[:-1]) == [plain, plain]
    assert replies(run, GOOD.decode().encode("utf-16"), "--encoding utf-16") == [plain]
    assert replies(run, b"# newdoc\n\n" + GOOD) == ["# newdoc", plain]


@pytest.mark.parametrize("flag", ["--out-of-fold", "--raw", "--encoding=nonesuch"])
def test_flags_that_cannot_stream_are_refused(run, flag):
    assert run(f"predict sample.conllu --stream {flag} --model", MODEL).status == 2
