import gzip
import os
import signal
import subprocess
import sys

import pytest

from pparc.base import limits
from pparc.base.errors import InputError
from pparc.base.files import atomic_write, check_writable, read_lines

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and limits")


def python(code, *arguments):
    prelude = "import sys; from pparc.base.files import *\n"
    return [sys.executable, "-c", prelude + code, *map(str, arguments)]


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
def test_what_is_written_is_read_back(tmp_path, suffix):
    path = tmp_path / f"text{suffix}"
    with atomic_write(path) as stream:
        stream.write("é\u2028a\n\nb")
    assert list(read_lines(path)) == [(1, "é\u2028a"), (2, ""), (3, "b")]
    assert path.read_bytes().startswith("é".encode()) == (suffix == "")
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("saved", "named"), [("utf-8-sig", "utf-8"), ("utf-16", "utf-16")])
def test_lines_survive_any_chunk_boundary(tmp_path, monkeypatch, end, saved, named):
    monkeypatch.setattr("pparc.base.files._CHUNK_BYTES", 5)
    lines = ["é" * n for n in range(12)]
    (tmp_path / "t").write_bytes(end.join(lines).encode(saved))
    assert list(read_lines(tmp_path / "t", named)) == list(enumerate(lines, 1))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t", b"a\n" * 200_000 + b"caf\xe9\n", r"t:200001: .*--encoding"),
        ("t", "hello".encode("utf-16"), "--encoding utf-16"),
        ("t", gzip.compress(b"a"), "compressed data"),
        ("t.gz", gzip.compress(bytes(range(32, 127)) * 9)[:-20], "cut short"),
        ("t.xz", b"plain text in truth", "cannot decompress"),
        ("t", b"a\n" + b"x" * (limits.MAX_LINE_BYTES + 1), "t:2: the line is longer"),
    ],
    ids=["latin", "utf-16", "unnamed gzip", "cut gzip", "false xz", "long line"],
)
def test_unreadable_text_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_lines(tmp_path / name))


def test_bad_paths_and_encodings_are_input_errors(tmp_path):
    for path, encoding in [
        (tmp_path / "none", "utf-8"),
        (tmp_path, "utf-8"),
        (__file__, "klingon"),
    ]:
        with pytest.raises(InputError):
            read_lines(path, encoding)


def test_expansion_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", 1 << 20)
    (tmp_path / "t.gz").write_bytes(gzip.compress((b"a" * 999 + b"\n") * 4_000))
    with pytest.raises(InputError, match="expands"):
        list(read_lines(tmp_path / "t.gz"))


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["out"]


@posix
@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_running_out_of_room_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    code = (
        "import os, resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "with atomic_write(sys.argv[1], 'wb') as stream: stream.write(os.urandom(2000))"
    )
    done = subprocess.run(python(code, tmp_path / name), capture_output=True, text=True)
    assert "InputError" in done.stderr.splitlines()[-1]
    assert (tmp_path / name).read_text() == "old"
    assert os.listdir(tmp_path) == [name]


@posix
def test_links_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o640)
    link.symlink_to(real)
    with atomic_write(link) as stream:
        stream.write("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )


@posix
def test_a_named_pipe_is_written_and_its_closing_is_no_input_error(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(BrokenPipeError), atomic_write(tmp_path / "pipe") as stream:
        os.close(reader)
        stream.write("a")
    assert (tmp_path / "pipe").is_fifo()


def test_a_dash_is_standard_input_and_output():
    code = "with atomic_write('-') as out: out.write(repr(list(read_lines('-'))))"
    done = subprocess.run(python(code), input="é\r\nb".encode(), capture_output=True)
    assert done.stdout.decode() == "[(1, 'é'), (2, 'b')]"


def test_an_unwritable_path_is_found_beforehand(tmp_path):
    check_writable(tmp_path / "new")
    assert not os.listdir(tmp_path)
    for path in (tmp_path, tmp_path / "none" / "new", f"{tmp_path}/new/", f"{tmp_path}/new/."):
        with pytest.raises(InputError, match="cannot write"):
            check_writable(path)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_being_told_to_stop_leaves_the_old_file_and_nothing_else(tmp_path, name):
    (tmp_path / "out").write_text("old")
    code = (
        f"import signal; signal.signal(signal.{name}, signal.SIG_DFL); out = Path(sys.argv[1])\n"
        "with atomic_write(out), scratch_folder(out.parent), atomic_write(out.with_name('b')):\n"
        f"    signal.raise_signal(signal.{name})"
    )
    done = subprocess.run(python(code, tmp_path / "out"), capture_output=True)
    assert (done.returncode, done.stderr) == (-getattr(signal, name), b"")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_a_programs_own_signal_handler_is_kept(tmp_path):
    received = []
    before = signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
    with atomic_write(tmp_path / "out") as stream:
        signal.raise_signal(signal.SIGTERM)
        stream.write("new")
    signal.signal(signal.SIGTERM, before)
    assert (received, (tmp_path / "out").read_text()) == ([signal.SIGTERM], "new")


@posix
def test_escapes_reach_a_file_but_not_a_terminal(tmp_path):
    screen, terminal = os.openpty()
    for path in (os.ttyname(terminal), tmp_path / "out"):
        with atomic_write(path) as stream:
            stream.write("a\x1b[2J\té")
    assert os.read(screen, 99).decode() == "a\\u001b[2J\té"
    assert (tmp_path / "out").read_text("utf-8") == "a\x1b[2J\té"
    os.close(screen), os.close(terminal)
