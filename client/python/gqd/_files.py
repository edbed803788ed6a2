"""Descriptors for the caller's paths and open files, and what their names say."""

import codecs
import contextlib
import io
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from typing import IO, Any, BinaryIO

from ._errors import InvalidParams
from ._methods import COMPRESSED, FORMATS, INPUTS, OUTPUTS, PACKED_INPUTS

File = str | os.PathLike[str] | IO[Any] | io.IOBase

_CHUNK = 1 << 20


def scratch() -> BinaryIO:
    """A file in memory. Some builds of Python lack memfd_create."""
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("gqd"), "w+b")
    return tempfile.TemporaryFile()


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def is_file(data: object) -> bool:
    return is_path(data) or hasattr(type(data), "__enter__") and hasattr(data, "read")


def name_of(file: Any) -> str:
    name = file if is_path(file) else getattr(file, "name", "")
    return os.fsdecode(name) if is_path(name) else ""


def input_format(file: File) -> str | None:
    extensions = name_of(file).lower().split(".")[1:]
    if extensions and extensions[-1] in PACKED_INPUTS:
        extensions.pop()
    return extensions[-1] if extensions and extensions[-1] in INPUTS else None


def output_format(file: File, is_export: bool, is_given: bool) -> dict[str, str]:
    """The parameter that the file's name stands for, unless a format is given.

    The daemon gets only a descriptor, and a name must be refused before the file is opened.
    """
    extensions = name_of(file).lower().split(".")[1:]
    is_as_written = is_path(file) or _is_plain(getattr(file, "buffer", file))
    if extensions and extensions[-1] in COMPRESSED and not is_as_written:
        extensions.pop()  # It compresses for itself, as gzip.open() does.
    extension = extensions[-1] if extensions else ""
    refusal = f"the output's name ends in .{extension}, but"
    usual, offer, formats = OUTPUTS["graph" if is_export else "table"]
    if extension in COMPRESSED:
        raise InvalidParams(
            f"{refusal} nothing is written compressed or archived; {offer}, so give such a name, "
            "or an open file that compresses, as from gzip.open()"
        )
    if is_given:
        return {}
    if extension in FORMATS and extension not in formats:
        raise InvalidParams(f"{refusal} {offer}; give such a name")
    chosen = formats.get(extension, usual)
    is_for_tables = chosen in OUTPUTS["table"][2].values()
    return {"output_format" if is_for_tables else "format": chosen}


def _is_plain(file: object) -> bool:
    """Whether its bytes are those of its descriptor, as those of a gzip.open() are not."""
    return isinstance(getattr(file, "raw", file), io.FileIO)


@contextlib.contextmanager
def reading(file: Any) -> Iterator[int]:
    """A descriptor for what is left of the file."""
    if is_path(file):
        with open(file, "rb") as opened:
            yield opened.fileno()
    elif _is_plain(file) and file.seekable():
        position = file.tell()
        file.seek(0, os.SEEK_END)  # Empties its buffer, which has read ahead.
        os.lseek(file.fileno(), position, os.SEEK_SET)
        yield file.fileno()
    elif isinstance(file, io.FileIO):
        yield file.fileno()
    else:
        with scratch() as copy:
            while chunk := file.read(_CHUNK):
                copy.write(chunk.encode() if isinstance(chunk, str) else chunk)
            yield rewound(copy)


def rewound(file: BinaryIO) -> int:
    file.flush()
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    return file.fileno()


@contextlib.contextmanager
def _replacing(path: str) -> Iterator[int]:
    draft = os.path.join(os.path.dirname(path), f".gqd-{secrets.token_hex(8)}")
    try:
        with open(draft, "xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield file.fileno()
        os.replace(draft, path)
    except OSError as error:
        if error.filename == draft:
            error.filename = path
        raise
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def _is_replaceable(path: File) -> bool:
    try:
        return stat.S_ISREG(os.stat(name_of(path)).st_mode)
    except FileNotFoundError:
        return True


def outlives_us(file: File) -> bool:
    """Whether the daemon can write it with no more help from this process."""
    return is_path(file) or _is_plain(file)


@contextlib.contextmanager
def writing(file: Any, in_place: bool) -> Iterator[int]:
    """Unless `in_place`, a regular file named by path changes only if the block succeeds."""
    if is_path(file) and not in_place and _is_replaceable(file):
        with _replacing(os.path.realpath(file)) as descriptor:
            yield descriptor
    elif is_path(file):
        with open(file, "wb") as opened:
            yield opened.fileno()
    elif _is_plain(file):
        file.flush()
        yield file.fileno()
        if file.seekable():
            file.tell()  # Makes it notice that its descriptor has moved.
    else:
        with scratch() as copy:
            yield copy.fileno()
            rewound(copy)
            chunks = iter(lambda: copy.read(_CHUNK), b"")
            is_text = hasattr(file, "encoding")
            for chunk in codecs.iterdecode(chunks, "utf-8") if is_text else chunks:
                file.write(chunk)
