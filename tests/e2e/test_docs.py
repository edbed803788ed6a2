"""The manual agrees with the programs."""

import json
import os
import re
import subprocess
import sys

from harness import BUILD, ENGINES, ROOT
from wire import TRIANGLE_TEXT


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_method_reference_is_current(connection):
    document = json.dumps(connection.call("rpc.discover"))
    script = [sys.executable, ROOT / "scripts/reference.py"]
    generated = subprocess.check_output(script, input=document, text=True)
    assert generated == page("methods.md"), "run the command at the top of docs/methods.md"


def test_the_python_packages_list_of_methods_is_current(connection):
    document = json.dumps(connection.call("rpc.discover"))
    script = [sys.executable, ROOT / "scripts/python_methods.py"]
    generated = subprocess.check_output(script, input=document, text=True)
    assert generated == (ROOT / "client/python/gqd/_methods.py").read_text(), "run make reference"


def test_the_chart_shows_the_figures_of_the_manual():
    command = [sys.executable, "-m", "bench.chart"]
    drawn = subprocess.check_output(command, input=page("performance.md"), cwd=ROOT, text=True)
    assert drawn == page("speed.svg"), "run the command at the top of bench/chart.py"


def test_every_flag_is_documented(gqctl_path):
    for program, name in [(ENGINES["cpu"][0], "daemon.md"), (gqctl_path, "gqctl.md")]:
        flags = re.findall(r"--[a-z-]+", subprocess.check_output([program, "--help"], text=True))
        assert flags and [flag for flag in flags if flag not in page(name)] == []


def test_every_setting_is_documented_with_its_default():
    defaults = re.findall(r"(?m)^#([a-z-]+) = (.*)$", (ROOT / "config/gqd.conf").read_text())
    documented = re.findall(r"(?m)^\| `--([a-z-]+) [A-Z]+` \| `(\w+)` \|", page("daemon.md"))
    assert defaults and documented == defaults


def test_every_limit_is_documented(connection):
    limits = connection.call("server.info")["limits"]
    assert [name for name in limits if f"`{name}`" not in page("protocol.md")] == []


def test_the_c_example_builds_and_runs(daemon, tmp_path):
    source, program = tmp_path / "count.c", tmp_path / "count"
    source.write_text(re.search(r"```c\n(.*?)```", page("c-library.md"), re.DOTALL)[1])
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/client/lib"]
    subprocess.check_call(["cc", *flags, source, BUILD / "libgqd.a", "-ljansson", "-o", program])
    env = os.environ | {"GQD_SOCKET": daemon.socket_path}
    printed = subprocess.check_output([program], input=TRIANGLE_TEXT, env=env, text=True)
    assert printed == "triangles: 1\n"


def test_the_library_exports_only_its_own_names():
    listed = subprocess.check_output(["nm", "-gj", "--defined-only", BUILD / "libgqd.a"], text=True)
    names = [name for name in listed.split() if not name.endswith(":")]
    assert "gqd_call" in names and [name for name in names if not name.startswith("gqd_")] == []
