"""What the benchmarks share: running the program, the data in its several sizes, and timing."""

import csv
import gzip
import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from pathlib import Path

ROUNDS = 5


class Bench:
    """The program, the data in its several sizes, and whether every target has been met."""

    def __init__(self, actlex: str, data: str, folder: Path) -> None:
        self.actlex = os.path.abspath(actlex)
        self.folder = folder
        self.data = Path(data)
        self.met = True

    @cached_property
    def log(self) -> Path:
        path = self.folder / "typing.csv"
        with gzip.open(self.data / "typing.csv.gz") as packed, path.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        return path

    def run(self, workspace: Path, *words: str) -> list[dict]:
        command = [self.actlex, "-w", str(workspace), "--json", *words]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    def measure(self, workspace: Path, *words: str) -> tuple[list[dict], float, float]:
        """What a command prints, its seconds on the clock, and its peak memory in MB."""
        start = time.perf_counter()
        peak = self.folder / "peak"
        command = ["/usr/bin/time", "-o", str(peak), "-f", "%M", self.actlex, "-w", str(workspace)]
        printed = subprocess.run([*command, "--json", *words], check=True, capture_output=True)
        return json.loads(printed.stdout), time.perf_counter() - start, int(peak.read_text()) / 1000

    def judge(self, met: bool, line: str) -> None:
        self.met &= met
        print(f"{line}{'' if met else '  MISSED'}", flush=True)

    @cached_property
    def small(self) -> Path:
        self.run(self.folder / "small.db", "import", str(self.log))
        return self.folder / "small.db"

    @cached_property
    def large(self) -> Path:
        """Ten copies. Each is rotated, since the peer counts identical sessions only once."""
        log = self.folder / "large.csv"
        with self.log.open(newline="") as source, log.open("w", newline="") as target:
            reader, writer = csv.reader(source), csv.writer(target)
            writer.writerow(next(reader))
            for _, group in groupby(reader, key=lambda row: row[1]):
                rows = list(group)
                for copy in range(10):
                    writer.writerows(
                        [f"{who}-{copy}", f"{session}-{copy}", task, when, *turned[4:]]
                        for (who, session, task, when, *_), turned in zip(
                            rows, rows[copy:] + rows[:copy]
                        )
                    )
        self.run(self.folder / "large.db", "import", str(log))
        log.unlink()
        return self.folder / "large.db"


def write_as_text(workspace: Path, path: Path) -> tuple[int, int]:
    """A line a session and a character an atom. Returns how many atoms, and how many distinct."""
    letters = {("end", ""): chr(0x4E00)}
    atoms = 0
    with sqlite3.connect(workspace) as db, path.open("w", encoding="utf-8") as text:
        rows = db.execute("SELECT session_id, kind, name FROM timeline ORDER BY session_id, step")
        for _, events in groupby(rows, key=lambda row: row[0]):
            line = [letters.setdefault(row[1:], chr(0x4E00 + len(letters))) for row in events]
            atoms += len(line) + 1
            print(*line, letters["end", ""], sep="", file=text)
    return atoms, len(letters)


def in_turn(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int = ROUNDS
) -> tuple[float, float]:
    """The median seconds of each, after one run of each that is not counted."""
    pairs = [(ours(), theirs()) for _ in range(rounds + 1)][1:]
    return statistics.median(a for a, _ in pairs), statistics.median(b for _, b in pairs)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
