"""The generated graphs, with counts that other programs have confirmed."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.daemon import Daemon


def expect(what: str, found: int, known: int) -> None:
    """A wrong answer has no time worth reporting."""
    if found != known:
        raise SystemExit(f"{what}: got {found:,}, but the answer is {known:,}")


@contextlib.contextmanager
def edges_from(program: Path, *arguments: object) -> Iterator[Path]:
    """A temporary file with the edge list that the program writes."""
    with tempfile.NamedTemporaryFile(suffix=".el") as file:
        subprocess.run([program, *map(str, arguments)], stdout=file, check=True)
        yield Path(file.name)


def shuffled(count: int) -> Any:
    """The numbers below a power of two, mixed as in kron_shuffle(): far quicker than a shuffle."""
    import numpy as np

    numbers = np.arange(count, dtype=np.uint32)
    for _ in range(3):
        numbers *= 0x9E3779B1
        numbers += 0x7F4A7C15
        numbers &= count - 1
        numbers ^= numbers >> count.bit_length() // 2
    return numbers.astype(np.int64)


@dataclass(frozen=True)
class Graph:
    kind: str
    scale: int
    edges: int
    triangles: int

    @property
    def name(self) -> str:
        return f"{self.kind[0]}{self.scale}"

    def generate(self, daemon: Daemon) -> Any:
        made = daemon.call("graph.generate", graph=self.name, kind=self.kind, scale=self.scale)
        expect(f"edges of {self.name}", made["edges"], self.edges)
        return made

    def count(self, daemon: Daemon, **params: object) -> Any:
        result = daemon.call("triangles", (), graph=self.name, **params)
        expect(f"triangles of {self.name}", result["triangles"], self.triangles)
        return result

    def as_text(self, build: Path) -> contextlib.AbstractContextManager[Path]:
        """A Kronecker graph as an edge list, loops and repeats included."""
        return edges_from(build / "bench/edges", self.kind, self.scale)


def prepare_target_ms(graph: Graph) -> float:
    return min(10 + 0.75 * graph.edges / 1e6, 200)


K16 = Graph("kron", 16, 909_106, 15_664_828)
K18 = Graph("kron", 18, 3_806_355, 82_902_306)
K20 = Graph("kron", 20, 15_701_127, 423_774_148)
K22 = Graph("kron", 22, 64_153_907, 2_111_662_710)
K24 = Graph("kron", 24, 260_382_979, 10_285_991_331)
R20 = Graph("rgg", 20, 8_372_475, 26_154_780)
R24 = Graph("rgg", 24, 134_163_019, 419_678_125)
