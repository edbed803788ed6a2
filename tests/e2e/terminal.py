"""A program on a pseudo-terminal of its own, as its foreground job."""

import fcntl
import os
import select
import signal
import subprocess
import termios

from harness import PATIENCE_S

CTRL_C, CTRL_D = "\x03", "\x04"


def restore_signals():
    """For preexec_fn: a test run in the background or under nohup ignores these."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def take_terminal():
    restore_signals()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, command, pass_fds=()):
        self.keyboard, far_end = os.openpty()
        self.shown = b""
        self.process = subprocess.Popen(
            command,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            pass_fds=pass_fds,
            start_new_session=True,
            preexec_fn=take_terminal,
        )
        os.close(far_end)

    def close(self):
        os.close(self.keyboard)
        self.process.kill()
        self.process.wait()

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def read_more(self):
        assert select.select([self.keyboard], [], [], PATIENCE_S)[0], self.shown
        try:
            more = os.read(self.keyboard, 65536)
        except OSError:  # Nobody has the other end open any more.
            return False
        self.shown += more
        return bool(more)

    def wait_for(self, text):
        while text.encode() not in self.shown:
            assert self.read_more(), self.shown

    def finish(self):
        """The exit status, and all that was shown."""
        while self.read_more():
            pass
        return self.process.wait(PATIENCE_S), self.shown.decode().replace("\r\n", "\n")
