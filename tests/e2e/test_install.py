"""make install, deb and dist, into temporary directories, and the units as installed."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT
from service import run
from wire import TRIANGLE_TEXT

MOST_EXPOSURE = 2.5


def make(*arguments: str) -> None:
    build = os.environ.get("GQD_BUILD", "build")  # The lists of headers know it by this spelling.
    subprocess.run(["make", "-s", f"BUILD={build}", *arguments], cwd=ROOT, check=True)


def output(*command: str | Path, **options: object) -> str:
    done = run(*command, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(directory: Path) -> list[Path]:
    return [path for path in directory.rglob("*") if not path.is_dir()]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Installed where it runs, so that the paths in the units are real."""
    prefix = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={prefix}")
    return prefix


@pytest.fixture(scope="module")
def package(tmp_path_factory: pytest.TempPathFactory) -> Path:
    if not shutil.which("dh_builddeb"):
        pytest.skip("a package needs debhelper")
    make("deb")
    root = tmp_path_factory.mktemp("package")
    output("dpkg-deb", "--raw-extract", max(BUILD.glob("gqd_*.deb"), key=os.path.getmtime), root)
    return root


@pytest.fixture(scope="module")
def staged(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("staged")
    make("install", f"DESTDIR={root}", "PREFIX=/usr")
    return root


@pytest.mark.parametrize("tree", ["staged", "package"])
def test_the_programs_and_both_libraries_work_from_the_installed_tree(
    request: pytest.FixtureRequest, tree: str, tmp_path: Path
) -> None:
    root = request.getfixturevalue(tree)
    [description] = root.rglob("gqd.pc")
    env = {
        "PATH": f"{root}/usr/bin:/usr/bin:/bin",
        "PKG_CONFIG_PATH": str(description.parent),
        "PKG_CONFIG_SYSROOT_DIR": str(root),
        "LD_LIBRARY_PATH": str(description.parents[1]),
    }
    manual = (root / "usr/share/doc/gqd/c-library.md").read_text()
    (tmp_path / "count.c").write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    script = f"""
        cc count.c $(pkg-config --cflags --libs gqd) -o shared
        cc count.c $(pkg-config --cflags --libs gqd | sed s/-lgqd/-l:libgqd.a/) -o static
        ldd shared | grep -q {root}.*libgqd.so.0
        for client in ./shared ./static 'sh ./ask'; do
            gqd --config {root}/etc/gqd/gqd.conf --engine cpu --run $client < edges
        done"""
    (tmp_path / "edges").write_text(TRIANGLE_TEXT)
    (tmp_path / "ask").write_text("gqctl load g - >&2 && gqctl triangles g")
    printed = output("sh", "-ec", script, cwd=tmp_path, env=env)
    assert re.findall(r'triangles"?: ?(\d+)', printed) == ["1"] * 3
    for program in (root / "usr/bin").iterdir():
        assert not re.search("RPATH|RUNPATH", output("readelf", "--dynamic", program))


@pytest.mark.parametrize("tree", ["staged", "package"])
def test_the_files_of_the_examples_are_installed(request: pytest.FixtureRequest, tree: str) -> None:
    manual = request.getfixturevalue(tree) / "usr/share/doc/gqd"
    named = {
        name
        for page in manual.glob("*.md")
        for name in re.findall(r"examples/\w+\.(?:csv|txt)", page.read_text())
    }
    assert named and [name for name in named if not (manual / name).is_file()] == []


@pytest.mark.parametrize("tree", ["staged", "package"])
def test_the_licence_of_nanoarrow_is_installed(request: pytest.FixtureRequest, tree: str) -> None:
    notice = (request.getfixturevalue(tree) / "usr/share/doc/gqd/THIRD-PARTY").read_text()
    assert "nanoarrow" in notice and "TERMS AND CONDITIONS" in notice


def test_the_package_declares_what_it_needs_and_sets_the_service_up(package: Path) -> None:
    control = package / "DEBIAN"
    assert re.search(r"Depends: .*libsystemd0.*libuv1", (control / "control").read_text())
    assert (control / "conffiles").read_text() == "/etc/gqd/gqd.conf\n"
    steps = r"systemd-sysusers .*systemd-tmpfiles .*enable 'gqd.socket'"
    assert re.search(steps, (control / "postinst").read_text(), re.DOTALL)
    assert "stop 'gqd.socket'" in (control / "prerm").read_text()
    unit = (package / "lib/systemd/system/gqd.service").read_text()
    assert "ExecStart=/usr/bin/gqd --config /etc/gqd/gqd.conf" in unit


@pytest.fixture
def packaged_cluster(package: Path) -> None:
    """After `package`, which is what builds it."""
    if not (BUILD / "gqd-mpi").exists():
        pytest.skip("gqd-mpi was not built: Open MPI is absent")


@pytest.mark.usefixtures("packaged_cluster")
def test_the_package_has_the_cluster_but_does_not_need_mpi(package: Path) -> None:
    control = (package / "DEBIAN/control").read_text()
    assert not re.search("Depends: .*mpi", control) and re.search("Suggests: .*openmpi", control)
    assert "libmpi" not in output("readelf", "--dynamic", package / "usr/bin/gqd")
    assert output(package / "usr/bin/gqd-mpi", "--version").startswith("gqd ")
    assert " /usr/bin/gqd-mpi " in (package / "lib/systemd/system/gqd-cluster.service").read_text()


@pytest.mark.usefixtures("packaged_cluster")
def test_the_package_leaves_the_cluster_off_but_restarts_and_stops_it(package: Path) -> None:
    postinst = (package / "DEBIAN/postinst").read_text()
    # With this condition first, the unit is enabled only where the operator had enabled it.
    assert "debian-installed" in next(x for x in postinst.splitlines() if "gqd-cluster" in x)
    assert re.search(r"deb-systemd-invoke \S+ 'gqd-cluster.service'", postinst)
    assert "stop 'gqd-cluster.service'" in (package / "DEBIAN/prerm").read_text()


def test_uninstall_leaves_only_edited_settings(tmp_path: Path) -> None:
    where = f"DESTDIR={tmp_path}"
    make("install", where)
    make("uninstall", where)
    assert files_in(tmp_path) == []

    make("install", where)
    config = tmp_path / "usr/local/etc/gqd/gqd.conf"
    config.write_text("workers = 2\n")
    make("install", where)
    make("uninstall", where)
    assert files_in(tmp_path) == [config] and config.read_text() == "workers = 2\n"


@pytest.mark.parametrize("manager", ["system", "user"])
def test_the_units_verify(prefix: Path, manager: str, tmp_path: Path) -> None:
    units = sorted((prefix / "lib/systemd" / manager).iterdir())
    env = os.environ | {"MANPATH": f"{prefix}/share/man", "XDG_RUNTIME_DIR": str(tmp_path)}
    done = run("systemd-analyze", f"--{manager}", "verify", *units, env=env)
    assert done.returncode == 0 and "gqd" not in done.stderr, done.stderr
    service = (prefix / "lib/systemd" / manager / "gqd.service").read_text()
    paths = re.findall(r"[= ](/\S+)", service)
    assert paths and all(Path(p).is_relative_to(prefix) and Path(p).exists() for p in paths)


def test_the_system_service_is_hardened(prefix: Path) -> None:
    unit = prefix / "lib/systemd/system/gqd.service"
    report = output("systemd-analyze", "security", "--offline=true", unit)
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) <= MOST_EXPOSURE


def test_the_manual_pages_have_every_flag(prefix: Path) -> None:
    for name in ["gqd", "gqctl"]:
        page = (prefix / f"share/man/man1/{name}.1").read_text().replace("\\-", "-")
        flags = re.findall(r"--[a-z-]+", output(prefix / "bin" / name, "--help"))
        assert flags and [flag for flag in flags if flag not in page] == []


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["gqctl", "tri"], ["triangles"]),
        (["gqctl", "stat"], ["stats", "status"]),
        (["gqctl", "help", "pager"], ["pagerank"]),
        (["gqctl", "--max"], ["--max-time"]),
        (["gqctl", "-v", "pagerank", "g", "damp"], ["damping="]),
        (["gqctl", "rank.pagerank", "damp"], ["damping="]),
        (["gqctl", "triangles", "g", "per", "="], ["edge", "vertex"]),
        (["gqctl", "triangles", "g", "per", "=", "v"], ["vertex"]),
        (["gqctl", "census", "g", "per", "="], ["vertex"]),
        (["gqd", "--dra"], ["--drain-ms"]),
    ],
)
def test_completion(prefix: Path, tmp_path: Path, words: list[str], offered: list[str]) -> None:
    script = f"""
        source {prefix}/share/bash-completion/completions/$1
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "_$1" "$1" "${{@: -1}}" "${{@: -2:1}}"
        echo "${{COMPREPLY[@]}}" """
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin"}
    assert (
        sorted(output("bash", "-c", script, "bash", *words, env=env, cwd=tmp_path).split())
        == offered
    )


def test_the_source_tarball_has_all_that_installing_needs(tmp_path: Path) -> None:
    if not (ROOT / ".git").exists():
        pytest.skip("make dist needs a git checkout")
    make("dist")
    output("tar", "-xf", max(BUILD.glob("gqd-*.tar.gz"), key=os.path.getmtime), "-C", tmp_path)
    [source] = tmp_path.iterdir()
    plan = output("make", "--dry-run", "install", "BUILD=build", f"DESTDIR={tmp_path}", cwd=source)
    taken = re.findall(r"install -D -m \d+ (?!build/)(\S+)", plan)
    assert taken and all((source / path).exists() for path in taken)
