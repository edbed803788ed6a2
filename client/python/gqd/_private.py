"""A daemon that lives no longer than this process.

`gqd --run` serves until its command ends, and this command ends when its input does. The kernel
closes our end of that pipe however we die, and the daemon then removes its own socket.
"""

import contextlib
import os
import shutil
import subprocess
import weakref
from collections.abc import Mapping

from ._errors import CannotConnect, warn
from ._memory import scratch

_COMMAND = ["/bin/sh", "-c", 'printf "%s\\n" "$GQD_SOCKET"; read -r line; exit 0']

_running: "weakref.WeakSet[PrivateDaemon]" = weakref.WeakSet()


def _find_program(given: str | os.PathLike[str] | None) -> str:
    name = os.fspath(given or os.environ.get("GQD_PROGRAM") or "gqd")
    if found := shutil.which(name):
        return found
    raise CannotConnect(
        f"cannot start a daemon: there is no program {name!r}; build or install gqd, "
        "and put it on PATH or name it with GQD_PROGRAM or gqd.local(program=...)"
    )


class PrivateDaemon:
    def __init__(
        self, program: str | os.PathLike[str] | None, settings: Mapping[str, object]
    ) -> None:
        given = {name: value for name, value in settings.items() if value is not None}
        command = [_find_program(program)]
        for name, value in ({"log_level": "warning"} | given).items():
            command += ["--" + name.replace("_", "-"), str(value)]
        self._owner = os.getpid()
        self._log = scratch()
        self._process = subprocess.Popen(
            [*command, "--run", *_COMMAND],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if "log_level" in given else self._log,
            start_new_session=True,  # Out of reach of the terminal's Ctrl-C.
        )
        _running.add(self)
        assert self._process.stdout
        try:
            with self._process.stdout as output:
                self.socket = os.fsdecode(output.readline().removesuffix(b"\n"))
        except BaseException:
            self._end()
            raise
        if not self.socket:
            raise CannotConnect(f"cannot start a daemon: {self._end()}")

    def stop(self) -> None:
        if self._owner == os.getpid() and (failure := self._end()):
            warn(f"the private daemon failed: {failure}")

    def _let_go(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def _end(self) -> str:
        """Returns what went wrong, if anything did."""
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(b"\n")  # Closing is not enough if C code has forked.
        self._let_go()
        status = self._process.wait()
        with self._log:
            self._log.seek(0)
            log = self._log.read().decode(errors="replace").strip()
        return f"{log} (exit status {status})".lstrip() if status else ""


def _let_go_in_child() -> None:
    for daemon in _running:
        daemon._let_go()


os.register_at_fork(after_in_child=_let_go_in_child)
