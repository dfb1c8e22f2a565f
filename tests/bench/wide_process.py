"""Runs one command with its standard error on a pseudo-terminal, and watches its progress bar."""

import os
import re
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from select import select

from terminal import open_terminal, processor_seconds, terminal_environment

PATIENCE_SECONDS = 10  # after Ctrl-C; then the command is killed
COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
BAR = re.compile(r"(.*) ([█░]{10})(?: (\d+):(\d\d) left)?")


@dataclass
class Stall:
    """A stretch of time in which the progress bar was missing, or did not advance."""

    start: float = 0
    seconds: float = 0
    stage: str = ""


@dataclass
class Run:
    seconds: float
    megabytes: float
    succeeded: bool
    stop_seconds: float | None = None  # if the time ran out: from Ctrl-C to the end
    stall: Stall | None = None  # the longest


class BarWatcher:
    """A bar advances if its stage changes, it grows, or its time left falls. A block that moves
    back and forth does not count."""

    def __init__(self) -> None:
        self.longest = Stall()
        self.current = Stall(stage="no bar")
        self.filled = 0
        self.seconds_left = 0

    def end_stall(self, now: float, stage: str = "") -> None:
        self.current.seconds = now - self.current.start
        self.longest = max(self.longest, self.current, key=lambda stall: stall.seconds)
        self.current = Stall(now, 0, stage)

    def see(self, now: float, output: bytes) -> None:
        for line in COLOUR.sub("", output.decode(errors="replace")).split("\r"):
            if bar := BAR.fullmatch(line):
                stage, cells, minutes, seconds = bar.groups()
                filled = len(cells) - len(cells.lstrip("█"))
                left = 60 * int(minutes) + int(seconds) if minutes else 0
                is_new = stage != self.current.stage
                if is_new or filled > self.filled or 0 < left < self.seconds_left:
                    self.end_stall(now, stage)
                self.filled = filled if is_new else max(filled, self.filled)
                self.seconds_left = left


def run_process(command: list[str], folder: Path, limit: float, cpu_time: bool) -> Run:
    """Sends Ctrl-C after `limit` seconds. With `cpu_time`, all times are the processor's."""
    master, slave = open_terminal()
    start = time.perf_counter()
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(
        command, cwd=folder, stdin=nowhere, stdout=nowhere, stderr=slave, env=terminal_environment()
    )
    ending = os.pidfd_open(process.pid)
    watcher = BarWatcher()
    interrupted = None
    while ending not in (ready := select([master, ending], [], [], 0.02)[0]):
        now = processor_seconds(process.pid) if cpu_time else time.perf_counter() - start
        if ready:
            watcher.see(now, os.read(master, 1 << 16))
        if interrupted is None and now >= limit:
            interrupted = now
            process.send_signal(signal.SIGINT)
        elif interrupted is not None and now > interrupted + PATIENCE_SECONDS:
            process.kill()
    wall_seconds = time.perf_counter() - start
    _, process.returncode, usage = os.wait4(process.pid, 0)
    for descriptor in (master, slave, ending):
        os.close(descriptor)
    end = usage.ru_utime + usage.ru_stime if cpu_time else wall_seconds
    watcher.end_stall(end)
    megabytes = usage.ru_maxrss / 1000
    if interrupted is None:
        return Run(end, megabytes, process.returncode == 0, None, watcher.longest)
    return Run(interrupted, megabytes, True, end - interrupted, watcher.longest)
