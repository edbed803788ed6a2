"""Memory files: data is written to several at once, and results are mapped from them."""

import contextlib
import ctypes
import dataclasses
import fcntl
import mmap
import os
import tempfile
import weakref
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._threads import divided, in_parallel, release

Piece = Callable[[], Any]  # Gives a contiguous buffer of bytes.

_MAP_FIXED = 0x10
_MADV_COLLAPSE = 25
_HUGE_PAGE = 2 << 20
_MAP_FAILED = ctypes.c_void_p(-1).value
_LEAST_MAPPED = 1 << 18  # Less is quicker to read, and a process may have only so many mappings.

# The module mmap cannot choose an address, and keeps a descriptor open for each mapping.
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
_libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
_libc.madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def scratch() -> BinaryIO:
    """A file in memory. Some builds of Python lack memfd_create."""
    if hasattr(os, "memfd_create"):
        return open(
            os.memfd_create("gqd", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING), "w+b", buffering=0
        )
    return tempfile.TemporaryFile(buffering=0)


def write_all(descriptor: int, data: Any) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _lay_huge_pages(descriptor: int, size: int) -> None:
    """Lengthens an empty file by whole huge pages, which are filled, read and freed far faster.

    The kernel collapses only what has a page already, and is mapped at a huge page's boundary.
    Where it will not, as before Linux 6.1, the file serves as well.
    """
    size -= size % _HUGE_PAGE
    if size < 2 * _HUGE_PAGE:
        return
    for start in range(0, size, _HUGE_PAGE):
        os.pwrite(descriptor, b"\0", start + _HUGE_PAGE - 1)
    room = _map(None, size + _HUGE_PAGE, mmap.MAP_ANONYMOUS)
    address = room + -room % _HUGE_PAGE
    _libc.mmap(address, size, mmap.PROT_READ, mmap.MAP_SHARED | _MAP_FIXED, descriptor, 0)
    _libc.madvise(address, size, _MADV_COLLAPSE)
    _libc.munmap(room, size + _HUGE_PAGE)


@dataclasses.dataclass
class Content:
    """A file's bytes, which are made a piece at a time so that the file is the only whole copy."""

    format: str
    pieces: Sequence[Piece]
    size: int = 0  # An estimate; 0 if one thread must make the pieces, in order.

    def write(self, files: Sequence[BinaryIO]) -> None:
        """Gives each file a thread, since the kernel lets only one write a file at a time."""

        def write_part(part: tuple[BinaryIO, Sequence[Piece]]) -> None:
            file, pieces = part
            _lay_huge_pages(file.fileno(), self.size * len(pieces) // len(self.pieces))
            for piece in pieces:
                write_all(file.fileno(), piece())
            file.truncate()
            if len(files) > 1:  # The daemon can then map it, in place of reading it.
                with contextlib.suppress(AttributeError, OSError):
                    fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_SHRINK)
            file.seek(0)

        parts = list(zip(files, divided(self.pieces, len(files)), strict=True))
        in_parallel(write_part, parts, len(parts))


class Extent(NamedTuple):
    descriptor: int
    offset: int
    size: int


def _map(address: int | None, size: int, flags: int, descriptor: int = -1, offset: int = 0) -> int:
    protection = 0 if flags & mmap.MAP_ANONYMOUS else mmap.PROT_READ | mmap.PROT_WRITE
    mapped: int = _libc.mmap(
        address, size, protection, flags | mmap.MAP_PRIVATE, descriptor, offset
    )
    if mapped == _MAP_FAILED:
        raise MemoryError(f"cannot map a result of {size} bytes: {os.strerror(ctypes.get_errno())}")
    return mapped


class _Mapping:
    """The base of the arrays over it. It needs no descriptor, and goes when the last array does."""

    def __init__(self, extents: Sequence[Extent], size: int) -> None:
        lead = extents[0].offset % mmap.PAGESIZE
        start = _map(None, lead + size, mmap.MAP_ANONYMOUS)
        unmap: Any = weakref.finalize(self, release, size, _libc.munmap, start, lead + size)
        unmap.atexit = False  # Code that runs at exit may still use the arrays.
        address = start + lead
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": "|u1",
            "shape": (size,),
        }
        for descriptor, offset, length in extents:
            slack = offset % mmap.PAGESIZE
            _map(address - slack, slack + length, _MAP_FIXED, descriptor, offset - slack)
            address += length


def _meet_at_pages(extents: Sequence[Extent]) -> bool:
    ends = [extent.offset + extent.size for extent in extents[:-1]]
    starts = [extent.offset for extent in extents[1:]]
    return not any(place % mmap.PAGESIZE for place in ends + starts)


def joined(extents: Sequence[Extent]) -> NDArray[np.uint8]:
    """Their bytes as one writable array, which changes no file and outlives the descriptors."""
    extents = [extent for extent in extents if extent.size]
    size = sum(extent.size for extent in extents)
    if size >= _LEAST_MAPPED and _meet_at_pages(extents):
        return np.asarray(_Mapping(extents, size))
    array = np.empty(size, np.uint8)
    rest = array.data
    for descriptor, offset, length in extents:
        while length:
            if not (count := os.preadv(descriptor, [rest[:length]], offset)):
                raise EOFError("a result's file is shorter than its header says")
            rest, offset, length = rest[count:], offset + count, length - count
    return array
