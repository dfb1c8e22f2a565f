"""A program in a pseudo-terminal of 160x50, with a stopwatch on its output."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

SETTLED_S = 0.4  # silence after which the screen counts as finished
PAINT_GAP_S = 0.001  # silence that ends one paint


def open_terminal() -> tuple[int, int]:
    """The descriptors of its master and its slave."""
    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 160, 0, 0))
    return master, slave


def terminal_environment() -> dict[str, str]:
    return {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def tour(tabs: str) -> list[str]:
    """Keys that move about in those screens and in what their rows open, and filter and sort."""
    moves = ["j"] * 6 + ["k", "G", "g"]
    keys = [key for tab in tabs for key in (tab, *moves, "\r", *moves, "q")]
    keys += ["2", "\r", "/", *"p1", "\r", "s", "q", "1", "/", *"p1", "\r", "s"]
    return keys + ["3", "l", "l", "2", "/", *"type", "\r", "s", ":", *"vocab", "\x03", "?", "q"]


class Terminal:
    def __init__(self, command: list[str]) -> None:
        self.master, slave = open_terminal()
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=terminal_environment(),
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.master)

    def read(self, patience: float) -> bytes:
        ready, _, _ = select.select([self.master], [], [], patience)
        return os.read(self.master, 1 << 16) if ready else b""

    def seconds_until(self, text: bytes) -> float:
        """From the start of the program until it has written this."""
        seen = b""
        while text not in seen:
            more = self.read(30)
            if not more:
                raise TimeoutError(f"{text!r} never appeared")
            seen += more
        return time.perf_counter() - self.started

    def seconds_to_paint(self, key: str) -> float:
        """From a key, pressed on a settled screen, to the last byte of the paint that answers it."""
        self.last_output()  # a slow progress bar also leaves the screen still
        pressed = time.perf_counter()
        os.write(self.master, key.encode())
        if not self.read(5):
            raise TimeoutError(f"the key {key!r} changed nothing")
        painted = time.perf_counter()
        while self.read(PAINT_GAP_S):
            painted = time.perf_counter()
        return painted - pressed

    def last_output(self) -> float:
        """Waits until the program neither writes nor computes. Returns when it last wrote."""
        written = time.perf_counter()
        while True:
            used = processor_seconds(self.process.pid)
            if self.read(SETTLED_S):
                written = time.perf_counter()
            elif processor_seconds(self.process.pid) == used:
                return written

    def seconds_to_finish(self, line: str) -> float:
        """From Enter after a typed line, to the last byte of its answer."""
        os.write(self.master, line.encode())
        self.last_output()
        entered = time.perf_counter()
        os.write(self.master, b"\r")
        return self.last_output() - entered

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1000
