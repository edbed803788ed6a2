"""Descriptors for the caller's paths and open files, and what their names say."""

import codecs
import contextlib
import io
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from typing import IO, Any

from ._errors import InvalidParams
from ._memory import scratch, write_all
from ._methods import COMPRESSED, COMPRESSIONS, FORMATS, INPUTS, OUTPUTS, PACKED_INPUTS

File = str | os.PathLike[str] | IO[Any] | io.IOBase

_CHUNK = 1 << 20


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


def is_named_parquet(name: str) -> bool:
    return name.lower().removesuffix("/").endswith((".parquet", ".pq"))


def name_output(file: File, params: dict[str, Any], is_export: bool) -> None:
    """Adds the parameters that the file's name stands for, unless they are given.

    The daemon gets only a descriptor, and a name must be refused before the file is opened.
    """
    extensions = name_of(file).lower().split(".")[1:]
    is_as_written = is_path(file) or _is_plain(getattr(file, "buffer", file))
    if is_export and params.get("format") == "parquet":
        params.setdefault("output_format", params.pop("format"))
    given = params.get("output_format") or is_export and params.get("format")
    if extensions and extensions[-1] in COMPRESSED and not is_as_written:
        extensions.pop()  # It compresses for itself, as gzip.open() does.
    elif extensions and extensions[-1] in COMPRESSIONS and given != "parquet":
        params.setdefault("output_compression", COMPRESSIONS[extensions.pop()])
    if not given and is_named_parquet(name_of(file)):
        params["output_format"] = "parquet"
        return
    extension = extensions[-1] if extensions else ""
    usual, offer, formats = OUTPUTS["graph" if is_export else "table"]
    if extension in COMPRESSED or not given and extension in FORMATS and extension not in formats:
        raise InvalidParams(
            f"the output's name ends in .{'.'.join(name_of(file).split('.')[len(extensions) :])}, "
            f"but {offer}; give such a name, or one that ends in .parquet"
        )
    if not given:
        chosen = formats.get(extension, usual)
        is_for_tables = chosen in OUTPUTS["table"][2].values()
        params["output_format" if is_for_tables else "format"] = chosen


def check_takes_bytes(file: File, params: dict[str, Any]) -> None:
    formats = {params.get("output_format"), params.get("format")}
    is_binary = "output_compression" in params or formats & {"npy", "arrow", "parquet"}
    if is_binary and _takes_text(file):
        raise InvalidParams("this output is not text, so open its file in binary mode")


def _takes_text(file: object) -> bool:
    return hasattr(file, "encoding")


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
                write_all(copy.fileno(), chunk.encode() if isinstance(chunk, str) else chunk)
            copy.seek(0)
            yield copy.fileno()


def draft_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".gqd-{secrets.token_hex(8)}")


@contextlib.contextmanager
def _replacing(path: str) -> Iterator[int]:
    draft = draft_beside(path)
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
            copy.seek(0)
            chunks = iter(lambda: copy.read(_CHUNK), b"")
            for chunk in codecs.iterdecode(chunks, "utf-8") if _takes_text(file) else chunks:
                file.write(chunk)
