"""A file's text, unpacked and within the limits."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import webencodings

from ...schema.errors import InputError
from . import limits
from .results import WrongKindError

NOT_UTF8 = 'it is not UTF-8 text; save the file as UTF-8 (in Excel, "CSV UTF-8")'

_CHUNK_BYTES = 2**16
_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_SURROGATE = re.compile("[\ud800-\udfff]")


def file_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def file_stem(path: Path) -> str:
    """The name without its extensions: `videos` for `videos.jsonl.gz`."""
    return storable(Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem)


def is_encodable(text: str) -> bool:
    """False if the text holds half a surrogate pair, which is also what a byte that is not UTF-8 becomes."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return False
    return True


def storable(text: str) -> str:
    """Drop what JSON can spell and Postgres refuses: NULs, and the half of an emoji that was cut in two."""
    if not is_encodable(text):
        text = _SURROGATE.sub("", text)
    return text.replace("\0", "")


def too_large(path: Path, what: str) -> InputError:
    return InputError(f"{path} is past a limit, with {what}; split or shorten it.")


def byte_chunks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            size, allowed = path.stat().st_size, limits.FILE_BYTES
            if size > allowed:
                raise too_large(path, f"more than {allowed // limits.MEGABYTE:,} MB")
            stream: io.BufferedIOBase = file
            if file.peek(2).startswith(_GZIP_MAGIC):
                stream = gzip.GzipFile(fileobj=file)
                allowed = limits.unpacked_bytes_allowed(size) if size else allowed  # a pipe has no size
            total = 0
            while chunk := stream.read(_CHUNK_BYTES):
                total += len(chunk)
                if total > allowed:
                    raise too_large(path, f"more than {allowed // limits.MEGABYTE:,} MB once unpacked")
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} is a damaged or incomplete gzip file; download or pack it again."
        ) from error
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}); check the path and its rights."
        ) from error


def text_chunks(path: Path, chunks: Iterable[bytes]) -> Iterator[str]:
    """Text with every line end as a line feed. Bad bytes are kept, so that they spoil one record only."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        decoded, _ = webencodings.iter_decode(chunks, "utf-8", errors="surrogateescape")
        yield from map(line_ends.decode, decoded)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: {NOT_UTF8}.") from error
    yield line_ends.decode("", final=True)


def lines_of(path: Path, chunks: Iterable[str]) -> Iterator[str]:
    """Lines with their ends."""
    unfinished: list[str] = []
    length = 0
    for chunk in chunks:
        whole, line_end, rest = chunk.rpartition("\n")
        if line_end:
            first, *others = io.StringIO(whole + line_end)
            yield "".join(unfinished) + first
            yield from others
            unfinished, length = [], 0
        unfinished.append(rest)
        length += len(rest)
        if length > limits.RECORD_CHARACTERS:
            raise too_large(path, f"a line of more than {limits.RECORD_CHARACTERS:,} characters")
    if length:
        yield "".join(unfinished)


def whole_text(path: Path, chunks: Iterable[str]) -> str:
    parts, length = [], 0
    for chunk in chunks:
        if not is_encodable(chunk) or "\0" in chunk:
            raise InputError(f"{path}: {NOT_UTF8}.")
        length += len(chunk)
        if length > limits.RECORD_CHARACTERS:
            raise too_large(path, f"more than {limits.RECORD_CHARACTERS:,} characters of captions")
        parts.append(chunk)
    return "".join(parts)


class OpenFile:
    """A file that is read once, so that a pipe works too. Its start can be looked at first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.suffix = file_suffix(path)
        rest = byte_chunks(path)
        self._start = next(rest, b"")
        self._chunks = chain([self._start], rest)

    @property
    def is_workbook(self) -> bool:
        if self._start.startswith(_OLD_EXCEL_MAGIC):
            raise WrongKindError(
                f"{self.path} is an .xls or password-protected workbook; save it as plain xlsx."
            )
        return self._start.startswith(_ZIP_MAGIC)

    def start(self) -> str:
        """The first few thousand characters."""
        return next(text_chunks(self.path, [self._start]), "").lstrip()

    def content(self) -> Iterator[bytes]:
        return self._chunks

    def text(self) -> Iterator[str]:
        return text_chunks(self.path, self._chunks)
