"""The check of `make lint` that includes point one way."""

import subprocess

import pytest
from harness import ROOT

FOLDERS = ["client", "cluster/transport", "cpu", "gpu", "graph", "protocol", "server"]


@pytest.mark.parametrize(
    ("header", "allowed", "forbidden"),
    [
        ('"server/log.h"', "cluster/main.c", "cluster/task.c"),
        ('"runtime/error.h"', "cpu/engine.c", "protocol/params.h"),
        ('"gpu/gpu.h"', "server/startup.c", "graph/model.h"),
        ('"protocol/methods.h"', "client/call.c", "gpu/engine.cu"),
        ("<mpi.h>", "cluster/transport/world.c", "cluster/main.c"),
        ("<cuda_runtime.h>", "gpu/stream.cuh", "server/startup.c"),
    ],
)
def test_an_include_that_points_the_wrong_way_is_named(tmp_path, header, allowed, forbidden):
    for folder in FOLDERS:
        (tmp_path / folder).mkdir(parents=True)

    def check_with(path):
        (tmp_path / path).write_text(f"#include {header}\n")
        command = [ROOT / "scripts/check-includes"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout

    assert check_with(allowed) == (0, "")
    assert check_with(forbidden) == (1, f"{forbidden}:1:#include {header}\n")
