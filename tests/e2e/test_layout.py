"""Each rule of scripts/check-includes, which `make lint` runs, can fail."""

import subprocess

import pytest
from harness import ROOT


@pytest.fixture
def faults(tmp_path):
    """faults({path: text}, *arguments) adds files to a source tree with one job, and checks it."""

    def check(files, *arguments):
        for path, text in ({"jobs/table.h": "JOB(sort, RESIDENT, RESIDENT)"} | files).items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text + "\n")
        command = [ROOT / "scripts/check-includes", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == bool(done.stdout), done.stderr
        return done.stdout.splitlines()

    return check


@pytest.mark.parametrize(
    ("header", "allowed", "forbidden"),
    [
        ('"runtime/error.h"', "cpu/a.c", "protocol/a.h client/a.c"),
        ('"runtime/column.h"', "protocol/a.h client/a.c", ""),
        ('"runtime/engine.h"', "graph/a.c", "query/a.c"),
        ('"graph/ids.h"', "query/a.c io/a.c", "runtime/a.h protocol/a.c client/a.c"),
        ('"graph/model.h"', "jobs/a.c server/store/a.c", "query/a.c io/read/a.c"),
        ('"query/plan.h"', "jobs/a.c gpu/a.cu cluster/a.c", "graph/a.c io/a.c"),
        ('"io/read/read.h"', "jobs/a.c server/a.c", "cpu/a.c query/a.c server/store/a.c"),
        ('"protocol/methods.h"', "client/a.c jobs/a.c", "gpu/a.cuh io/a.c"),
        ('"jobs/table.h"', "cpu/a.c cluster/a.c server/a.c", "graph/a.h protocol/a.c query/a.c"),
        ('"gpu/gpu.h"', "server/startup.c", "cpu/a.c jobs/a.c query/a.c server/a.c"),
        ('"cpu/cpu.h"', "server/startup.c", "cluster/a.c gpu/a.cu server/a.c"),
        ('"server/log.h"', "cluster/main.c", "cluster/a.c jobs/a.c"),
        ('"client/lib/gqd.h"', "client/gqctl/a.c", "server/a.c"),
        ("<server/log.h>", "server/a.c", "graph/a.c"),
        ('"graph/../server/log.h"', "", "graph/a.c"),
        ('"tests/unit/suite.h"', "", "server/a.c"),
        ("<stdio.h>", "runtime/a.c", ""),
        ("<omp.h>", "", "cpu/a.c"),
        ("<jansson.h>", "client/a.c jobs/a.c protocol/a.c server/a.c", "io/a.c runtime/a.c"),
        ("<archive.h>", "io/read/a.c", "graph/a.c server/a.c"),
        ("<uv.h>", "server/a.c", "jobs/a.c"),
        ("<mpi.h>", "cluster/transport/a.c", "cluster/main.c"),
        ("<cuda_runtime.h>", "gpu/a.cuh", "server/startup.c"),
    ],
)
def test_an_include_that_points_the_wrong_way_is_named(faults, header, allowed, forbidden):
    files = dict.fromkeys(f"{allowed} {forbidden}".split(), f"#include {header}")
    named = {f"{path}:1: may not include {header[1:-1]}" for path in forbidden.split()}
    assert set(faults(files)) == named


@pytest.mark.parametrize("text", ['#include "jobs/sort/sort.h"', "return id == JOB_sort;"])
def test_a_job_is_named_only_in_its_folders(faults, text):
    assert faults(dict.fromkeys(["jobs/sort/a.c", "gpu/sort/a.cu", "cpu/sort/a.c"], text)) == []
    strangers = ["cluster/a.c", "gpu/match/a.cu", "jobs/a.c", "server/sort/a.c"]
    assert faults(dict.fromkeys(strangers, text)) == [
        f"{path}:1: names the job sort outside its folders" for path in strangers
    ]


def test_kernels_of_one_job_may_serve_another(faults):
    assert faults({"gpu/match/a.cu": '#include "gpu/sort/sort.cuh"'}) == []


def test_a_table_of_jobs_that_is_not_understood_does_not_pass(faults):
    assert faults({"jobs/table.h": "TASK(sort)"}) == ["jobs/table.h: lists no job"]


def test_a_circle_of_modules_is_shown_by_its_shortest_way(faults):
    def including(*names):
        return "\n".join(f'#include "gpu/{name}"' for name in names)

    chain = {"gpu/a.cu": including("a.cuh", "b.h"), "gpu/b.h": including("c.h")}
    assert faults(chain) == []
    three = "circle: gpu/a.cu:2 -> gpu/b.h:1 -> gpu/c.c:1 -> gpu/a.cuh"
    assert faults({"gpu/c.c": including("a.cuh")}) == [three]
    two = "circle: gpu/a.cu:2 -> gpu/b.c:1 -> gpu/a.cuh"
    assert faults({"gpu/b.c": including("a.cuh")})[0] == two
    assert len(faults({}, "gpu/c")) == 1
    assert faults({}, "server/") == []
