"""Reading files and pipes, compressed or not, and writing files whole or not at all."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import os
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any, TypeVar, cast

from pparc.base import limits
from pparc.base.errors import InputError
from pparc.base.kinds import Kind, binary_kind, text_kind, wrong_kind
from pparc.base.terminal import printable
from pparc.base.termination import unwinding_on_termination

StrPath = str | os.PathLike[str]
_Item = TypeVar("_Item")

_COMPRESSORS: dict[str, Callable[[IO[bytes], str], Any]] = {
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, fileobj=stream, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
COMPRESSED_SUFFIXES = tuple(_COMPRESSORS)
_CHUNK_BYTES = 1 << 18

# A decoding error does not say on which line it happened. So a bad byte becomes this character,
# which no valid text holds, and the reader reports the line on which it finds it.
_UNDECODABLE = "\udcff"
codecs.register_error("pparc.mark", lambda error: (_UNDECODABLE, error.end))


class _Copy(str):
    original: str


def display_name(path: StrPath) -> str:
    """How messages name a path."""
    if isinstance(path, _Copy):
        return path.original
    return "<stdin>" if path == "-" else os.fspath(path)


def suffix_of(path: StrPath) -> str:
    """A name's extension in lower case, before any that says how it is compressed."""
    suffixes = PurePath(str(path).lower()).suffixes
    return next((suffix for suffix in suffixes[::-1] if suffix not in COMPRESSED_SUFFIXES), "")


@contextmanager
def open_binary(path: StrPath, *, interactive: bool = False) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for '-'. A name in .gz, .bz2 or .xz is decompressed.

    Reading waits for a full buffer, so that `peek` sees enough of a pipe, unless `interactive`.
    """
    if path == "-" and sys.stdin is None:
        raise InputError("it is closed", "name a file", display_name(path))
    try:
        opened = nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")  # noqa: SIM115
    except OSError as error:
        finding = f"cannot read it: {_reason(error)}"
        raise InputError(finding, "check the path", display_name(path)) from None
    with opened as stream, _compression(path, stream, "rb") as plain:
        is_direct = interactive and not _is_compressed(path)
        yield plain if is_direct else io.BufferedReader(_Guarded(plain, path), _CHUNK_BYTES)


class _Guarded(io.RawIOBase):
    """Raises `InputError` if a compressed stream is damaged, or expands past the limit.

    Closing it leaves that stream open.
    """

    def __init__(self, stream: io.BufferedIOBase, path: StrPath) -> None:
        self._stream, self._name = stream, display_name(path)
        self._allowance = sys.maxsize
        if _is_compressed(path):
            by_ratio = limits.MAX_COMPRESSION_RATIO * os.path.getsize(path)
            self._allowance = max(limits.MAX_DECOMPRESSED_BYTES, by_ratio)

    def readable(self) -> bool:
        return True

    def position(self) -> int:
        """In the file as it is stored. It is 0 for a pipe."""
        with suppress(OSError, ValueError):
            return os.lseek(self._stream.fileno(), 0, os.SEEK_CUR)
        return 0

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto(buffer)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            verb = "decompress" if _is_compressed(self._name) else "read"
            remedy = "it is cut short or damaged, or its name has the wrong ending"
            raise InputError(f"cannot {verb} it: {error}", remedy, self._name) from None
        self._allowance -= size
        if self._allowance < 0:
            finding = f"it expands to more than {limits.MAX_COMPRESSION_RATIO} times its size"
            raise InputError(finding, "if that is right, decompress it first", self._name)
        return size


@contextmanager
def rereadable(path: StrPath, *, expand: bool = False) -> Iterator[StrPath]:
    """Yield a path that can be read more than once.

    A pipe is copied to a temporary file. With `expand`, so is a compressed file, decompressed.
    """
    if not (path == "-" or _is_device(path) or (expand and _is_compressed(path))):
        yield path
        return
    with scratch_folder() as folder:
        copy = _Copy(folder / "copy")
        copy.original = display_name(path)
        with open_binary(path) as source, open(copy, "wb") as target:
            shutil.copyfileobj(source, target)
        try:
            yield copy
        except InputError as error:
            error.path = copy.original if error.path == copy else error.path
            raise


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A new folder, which is removed afterwards even if the process is told to stop."""
    with (
        unwinding_on_termination(),
        tempfile.TemporaryDirectory("", ".pparc-", parent, ignore_cleanup_errors=True) as folder,
    ):
        yield Path(folder)


class TextFile:
    """A text file that is read only once, so it may be a pipe. Its `kind` is known from its start.

    A byte-order mark is dropped. `start` is the first chunk of the text. With `allow_nul`, a NUL
    does not mark the file as binary.
    """

    def __init__(
        self,
        path: StrPath,
        encoding: str = "utf-8",
        expected: str = "text",
        allow_nul: bool = False,
    ) -> None:
        self.name, self.encoding, self.bytes_read = display_name(path), encoding, 0
        self._rest = self._read(path, expected, allow_nul)
        self._first = next(self._rest)
        self.start = self._first.replace("\r\n", "\n").replace("\r", "\n")
        self.kind = text_kind(self.start)

    def _read(self, path: StrPath, expected: str, allow_nul: bool) -> Iterator[str]:
        with open_binary(path) as stream:
            kind = None if is_wide(self.encoding, self.name) else binary_kind(stream.peek())
            if kind and not (allow_nul and kind is Kind.BINARY):
                raise wrong_kind(self.name, kind, expected)
            for piece in decode(stream, self.name, self.encoding, "pparc.mark", newline=""):
                self.bytes_read = cast(_Guarded, stream.raw).position()
                yield piece

    def _decoded(self, *, translate: bool) -> Iterator[str]:
        """Yield the decoded text in chunks, none of which ends inside a CRLF."""
        line_ends = io.IncrementalNewlineDecoder(None, translate)
        yield from map(line_ends.decode, chain([self._first], self._rest))
        if last := line_ends.decode("", final=True):
            yield last

    def chunks(self, *, strict: bool = True) -> Iterator[str]:
        """The text, in chunks that may end anywhere. Line ends of every sort arrive as "\\n".

        Unless `strict`, a byte that cannot be decoded arrives as a lone surrogate.
        """
        line = 1
        for chunk in self._decoded(translate=True):
            valid, fault, _ = chunk.partition(_UNDECODABLE) if strict else (chunk, "", "")
            if line == 1 or not fault:
                yield valid  # Even a faulty start may show that this is the wrong kind of file.
            line += valid.count("\n")
            if fault:
                raise undecodable(self.encoding, self.name, line)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line, without its end, and its number from 1."""
        return split_lines(self.chunks(), self.name)

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its own end and its number. Bad bytes arrive as lone surrogates.

        A line that is too long for a document arrives in parts, which share its number.
        """
        number, size, parts = 1, 0, []
        for chunk in self._decoded(translate=False):
            for part in io.StringIO(chunk, newline=""):
                parts.append(part)
                size, has_ended = size + len(part), part[-1] in "\r\n"
                if has_ended or size > limits.MAX_DOCUMENT_CHARACTERS:
                    yield number, "".join(parts).removeprefix("\ufeff")
                    number, size, parts = number + has_ended, 0, []
        if last := "".join(parts).removesuffix("\x1a"):
            yield number, last


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line of a text file, without its end, and its number from 1."""
    return TextFile(path, encoding).lines()


def is_wide(encoding: str, name: str) -> bool:
    """Whether this encoding gives an ASCII letter several bytes, so that text looks binary."""
    try:
        return len("  ".encode(encoding)) - len(" ".encode(encoding)) > 1
    except (LookupError, UnicodeError):
        remedy = "give --encoding a name such as cp1252"
        raise InputError(f"there is no encoding {encoding!r}", remedy, name) from None


def decode(
    stream: IO[bytes], name: str, encoding: str, errors: str, newline: str | None = None
) -> Iterator[str]:
    """Yield a stream's text in chunks, without its byte-order mark.

    The arguments after the stream mean what they do for `open`.
    """
    text = io.TextIOWrapper(stream, encoding, errors, newline)
    try:
        yield text.read(_CHUNK_BYTES).removeprefix("\ufeff")
        yield from iter(lambda: text.read(_CHUNK_BYTES), "")
    except UnicodeError:  # The text is UTF-16 without a byte-order mark.
        raise undecodable(encoding, name, 1) from None


def undecodable(encoding: str, name: str, line: int) -> InputError:
    remedy = "name the file's encoding with --encoding, such as cp1252 or utf-16"
    return InputError(f"the text is not valid {encoding}", remedy, name, line)


def too_long(unit: str, name: str, line: int) -> InputError:
    finding = f"the {unit} is longer than {limits.MAX_DOCUMENT_CHARACTERS:,} characters"
    return InputError(finding, "check its quotes, or give so long a text as a file", name, line)


def split_lines(chunks: Iterable[str], name: str, number: int = 1) -> Iterator[tuple[int, str]]:
    """Each line of a text, without its end, and its number."""
    rest = ""
    for chunk in chunks:
        lines = (rest + chunk).split("\n")
        if len(longest := max(lines, key=len)) > limits.MAX_LINE_BYTES:
            finding = f"the line is longer than the limit of {limits.MAX_LINE_BYTES >> 20} MiB"
            remedy = "check that the file has its line breaks"
            raise InputError(finding, remedy, name, number + lines.index(longest))
        rest = lines.pop()
        yield from enumerate(lines, number)
        number += len(lines)
    if rest:
        yield number, rest


@contextmanager
def atomic_write(path: StrPath, mode: str = "w") -> Iterator[IO[Any]]:
    """Write a file that appears only once it is complete; '-' is standard output.

    Text (mode "w") is UTF-8 with "\\n" line ends. A name in .gz, .bz2 or .xz is compressed.
    On a terminal, control characters are shown as escapes.
    """
    with _writing(path), _destination(path) as file, _compression(path, file, "wb") as stream:
        if "b" in mode:
            yield stream
        else:
            yield (_TerminalWriter if file.isatty() else codecs.getwriter("utf-8"))(stream)  # type: ignore[misc]


class _TerminalWriter(codecs.StreamWriter):
    def encode(self, input: str, errors: str = "strict") -> tuple[bytes, int]:
        return printable(input).encode(), len(input)


def check_writable(path: StrPath) -> None:
    """Fail now if `atomic_write` would fail to open this path after hours of work."""
    if path != "-" and not _is_device(path):
        with _writing(path), _temporary_beside(path) as temporary:
            temporary.touch()


def unless_erasing(items: Iterable[_Item], source: StrPath, output: StrPath) -> Iterator[_Item]:
    """Yield the items read from `source`.

    If there are none, raise an error rather than let `output` be overwritten with nothing.
    """
    is_empty = True
    for item in items:
        is_empty = False
        yield item
    if is_empty and output != "-" and os.path.isfile(output) and os.path.getsize(output):
        remedy = f"{os.fspath(output)} is left as it was"
        raise InputError("there is no sentence in it", remedy, display_name(source))


def is_file_of(stream: IO[Any] | None, path: StrPath) -> bool:
    """Whether the shell has redirected this standard stream to or from this file."""
    with suppress(OSError, ValueError):
        if stream and os.path.isfile(path):
            return os.path.samestat(os.fstat(stream.fileno()), os.stat(path))
    return False


@contextmanager
def _writing(path: StrPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader of the pipe has closed it, which is not an error of ours.
    except OSError as error:
        remedy = "choose a file in an existing folder where you may write and there is room"
        name = "<stdout>" if path == "-" else path
        raise InputError(f"cannot write it: {_reason(error)}", remedy, name) from error


@contextmanager
def _destination(path: StrPath) -> Iterator[IO[bytes]]:
    if path == "-":
        if sys.stdout is None:
            raise OSError("it is closed")
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif _is_device(path):
        with open(path, "wb") as stream:
            yield stream
    else:
        with _temporary_beside(path) as temporary:
            with open(temporary, "xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(path, temporary)
            temporary.replace(Path(path).resolve())


@contextmanager
def _temporary_beside(path: StrPath) -> Iterator[Path]:
    target = Path(path).resolve()  # Replace what a link points at, and keep the link.
    if target.is_dir() or os.path.basename(path) in ("", "."):
        raise IsADirectoryError("it is a folder" if target.is_dir() else "that is a folder's name")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")
    temporary = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    with unwinding_on_termination():
        try:
            yield temporary
        finally:
            temporary.unlink(missing_ok=True)


def _is_device(path: StrPath) -> bool:
    """Whether the path is a pipe or a device, which can be written but not replaced."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def _is_compressed(path: StrPath) -> bool:
    return Path(path).suffix.lower() in _COMPRESSORS


def _compression(path: StrPath, stream: IO[bytes], mode: str) -> Any:
    compressor = _COMPRESSORS.get(Path(path).suffix.lower())
    return compressor(stream, mode) if compressor else nullcontext(stream)


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
