#!/usr/bin/env python3
"""Times every command on every input, at its usual size and at ten times that.

The inputs are the logs in DATA, and the shapes that DATA/../cases/growth/shapes.py simulates.
On the command line a command is a new process, on a workspace in which nothing has been computed.
At the prompt and in the workbench, the commands follow each other in one process. A command that
an input cannot answer is passed over. The worst gap comes first, and the exit status is 1 if a
target is missed. Memory is the peak resident size.

A command that takes over a second is run again and sent Ctrl-C: where its progress bar stalled
longest, and at evenly spaced moments. It must stop in time and leave the workspace whole: sound,
and with the sessions either as they were or as the finished command leaves them.
"""

import argparse
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from terminal import Terminal, processor_seconds
from wide_cases import CASES, UNTIMED, placeholders
from wide_inputs import Input, all_inputs
from wide_process import Run, Stall, run_process

MAX_GROWTH = 12  # of the time, for ten times the input
MAX_SECONDS = 30  # at the usual size
MAX_STOP_SECONDS = 1  # after Ctrl-C
MAX_STALL_SECONDS = 1  # without a bar that advances
MAX_STALL_SHARE = 0.2  # or this share of a longer run, since a bar has only ten cells
NOISE_SECONDS = 0.03  # a shorter time counts as this, since start-up and noise make most of it
SESSIONS_SUMMARY = """
    SELECT count(*), total(events),
           (SELECT count(*) FROM attributes) FROM sessions"""


@dataclass
class Row:
    line: str
    input: str
    through: str
    usual: Run
    tenfold: Run | None
    stop_seconds: float = 0  # the longest from Ctrl-C to the end
    is_whole: bool = True  # the workspace, after every Ctrl-C

    @property
    def largest(self) -> Run:
        return self.tenfold or self.usual

    @property
    def growth(self) -> float:
        """For a run that was stopped, a lower bound."""
        return self.tenfold.seconds / max(self.usual.seconds, NOISE_SECONDS) if self.tenfold else 0

    @property
    def stall_gap(self) -> float:
        allowed = max(MAX_STALL_SECONDS, MAX_STALL_SHARE * self.largest.seconds)
        return (self.largest.stall or Stall()).seconds / allowed

    @property
    def gap(self) -> float:
        """Over 1 if a target is missed."""
        return max(
            self.growth / MAX_GROWTH,
            self.usual.seconds / MAX_SECONDS,
            self.stop_seconds / MAX_STOP_SECONDS,
            self.stall_gap,
            0 if self.is_whole else float("inf"),
        )

    def __str__(self) -> str:
        def cells(run: Run | None) -> str:
            if not run:
                return " " * 18
            mark = " " if run.stop_seconds is None else ">"
            return f"{mark}{run.seconds:6.2f} s {run.megabytes:5.0f} MB"

        text = (
            f"{self.gap:5.2f} {self.input:16} {self.through:9} {cells(self.usual)} "
            f"{cells(self.tenfold)} {self.growth:5.1f}x  {self.line}"
        )
        if self.stop_seconds:
            text += f"  (stops in {self.stop_seconds:.1f} s)"
        if self.stall_gap > 1:
            stall = self.largest.stall
            text += f"  (stalls for {stall.seconds:.1f} s from {stall.start:.1f} s: {stall.stage})"
        return text + ("" if self.is_whole else "  (Ctrl-C damages the workspace)")


class Workspace:
    """One input at one size, imported."""

    def __init__(
        self, options: argparse.Namespace, source: Input, copies: int, folder: Path, limit: float
    ) -> None:
        self.options = options
        self.limit = limit
        self.path = folder / f"{copies}.db"
        self.scratch = folder / "scratch"
        self.copy = self.scratch / "copy.db"
        log = source.write(copies, folder)
        self.import_case = shlex.join(["import", str(log), *source.options])
        self.words = {}
        self.importing = self.on_command_line(self.import_case, 100 * MAX_SECONDS)
        if not self.importing.succeeded:
            sys.exit(f"`{self.import_case}` failed")
        self.copy.rename(self.path)
        self.words = placeholders(self.rows)

    def fresh_copy(self, is_empty: bool = False) -> list[str]:
        """The start of a command line for it."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        if not is_empty:
            shutil.copy(self.path, self.copy)
        return [self.options.actlex, "-w", str(self.copy)]

    def rows(self, line: str) -> list[dict]:
        command = [self.options.actlex, "-w", str(self.path), "--json", *shlex.split(line)]
        if not line.startswith("sql"):  # it may store what it computes
            command[:3] = self.fresh_copy()
        return json.loads(subprocess.run(command, capture_output=True).stdout or "[]")

    def filled(self, line: str) -> str:
        return line.format(folder=self.scratch, **self.words)

    def prepare(self, case: str) -> list[str]:
        """Runs all of a case's lines but the last on a fresh copy, and returns the last."""
        start = self.fresh_copy(is_empty=case == self.import_case)
        *earlier, last = [start + shlex.split(self.filled(line)) for line in case.split("; ")]
        for command in earlier:
            self.run(command, self.limit)
        return last

    def run(self, command: list[str], limit: float) -> Run:
        return run_process(command, self.scratch, limit, self.options.cpu_time)

    def on_command_line(self, case: str, limit: float | None = None) -> Run:
        return self.run(self.prepare(case), limit or self.limit)

    def summary(self, path: Path) -> tuple | None:
        """Of the sessions in a workspace; None if it is damaged."""
        with closing(sqlite3.connect(path)) as db:
            if db.execute("PRAGMA quick_check").fetchone() != ("ok",):
                return None
            has_tables = db.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]
            return db.execute(SESSIONS_SUMMARY).fetchone() if has_tables else (0, 0, 0)

    def interrupt(self, case: str, run: Run, row: Row) -> None:
        """Call this straight after the `run`, whose workspace it reads."""
        row.stop_seconds = run.stop_seconds or 0
        count = self.options.interrupts
        if run.seconds <= MAX_STOP_SECONDS or count == 0:
            return
        is_import = case == self.import_case
        finished = self.summary(self.path if is_import else self.copy)
        moments = [run.stall.start + 0.1, *(run.seconds * i / count for i in range(1, count))]
        for moment in moments:
            command = self.prepare(case)
            before = self.summary(self.copy)
            row.stop_seconds = max(row.stop_seconds, self.run(command, moment).stop_seconds or 0)
            after = self.summary(self.copy)
            is_partial_import = is_import and Path(command[4]).is_dir()  # whole files are kept
            row.is_whole &= bool(after) and (after in (before, finished) or is_partial_import)

    def on_terminal(self, through: str, cases: list[str]) -> dict[str, Run]:
        at_prompt = through == "prompt"
        runs = {}
        with Terminal(self.fresh_copy() + (["repl"] if at_prompt else [])) as terminal:
            for case in cases:
                for line in case.split("; "):
                    used = processor_seconds(terminal.process.pid)
                    seconds = terminal.seconds_to_finish(
                        ("" if at_prompt else ":") + self.filled(line)
                    )
                if self.options.cpu_time:
                    seconds = processor_seconds(terminal.process.pid) - used
                runs[case] = Run(seconds, terminal.peak_megabytes(), True)
        return runs


def time_input(options: argparse.Namespace, source: Input, cases: list[str]) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        usual_limit = min(options.limit, 1.1 * MAX_SECONDS)
        usual = Workspace(options, source, 1, Path(folder), usual_limit)
        tenfold = None
        if not options.usual_only:
            tenfold = Workspace(options, source, 10, Path(folder), options.limit)
        rows = []

        def add(row: Row) -> None:
            rows.append(row)
            print(row, file=sys.stderr, flush=True)

        row = Row("import", source.name, "command", usual.importing, tenfold and tenfold.importing)
        (tenfold or usual).interrupt((tenfold or usual).import_case, row.largest, row)
        add(row)
        for case in cases:
            row = Row(case, source.name, "command", usual.on_command_line(case), None)
            if not row.usual.succeeded:
                continue
            if tenfold and row.usual.seconds < options.limit / MAX_GROWTH:
                row.tenfold = tenfold.on_command_line(case)
            (tenfold if row.tenfold else usual).interrupt(case, row.largest, row)
            add(row)
        finished = [
            row.line
            for row in rows[1:]
            if row.largest.stop_seconds is None
            and bool(row.tenfold) == bool(tenfold)
            and not row.line.startswith(("drop", "split"))  # they would change the later inputs
        ]
        for through in options.through:
            small = usual.on_terminal(through, finished)
            large = tenfold.on_terminal(through, finished) if tenfold else {}
            for case in finished:
                add(Row(case, source.name, through, small[case], large.get(case)))
        return rows


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("actlex", type=os.path.abspath)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("--inputs", nargs="+", help="only the inputs with these names")
    parser.add_argument(
        "--commands", nargs="+", default=list(CASES), choices=list(CASES), metavar="NAME"
    )
    parser.add_argument("--skip", nargs="+", default=[], choices=list(CASES), metavar="NAME",
                        help="leave out these commands")  # fmt: skip
    interfaces = ["prompt", "workbench"]
    parser.add_argument("--through", nargs="*", default=interfaces, choices=interfaces,
                        help="the interfaces to time besides the command line")  # fmt: skip
    parser.add_argument("--usual-only", action="store_true", help="leave out the tenfold inputs")
    parser.add_argument("--limit", type=float, default=MAX_GROWTH * MAX_SECONDS,
                        help="the seconds after which a run gets Ctrl-C")  # fmt: skip
    parser.add_argument("--interrupts", type=int, default=3,
                        help="how often a command of over a second is run again for Ctrl-C")  # fmt: skip
    parser.add_argument("--cpu-time", action="store_true",
                        help="count the processor's time, as on a machine that others use too")  # fmt: skip
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    listed = subprocess.run([options.actlex, "help", "--json"], capture_output=True, check=True)
    missing = {row["command"] for row in json.loads(listed.stdout)} - {*CASES, *UNTIMED}
    if missing:
        sys.exit(f"wide_cases.py has no case for {', '.join(sorted(missing))}")
    cases = [case for name in options.commands if name not in options.skip for case in CASES[name]]
    rows = [
        row
        for source in all_inputs(options.data)
        if not options.inputs or source.name in options.inputs
        for row in time_input(options, source, cases)
    ]
    print(f"  gap {'input':16} {'through':9} {'usual size':>18} {'ten times':>18} growth  command")
    print(*sorted(rows, key=lambda row: -row.gap), sep="\n")
    return int(any(row.gap > 1 for row in rows))


if __name__ == "__main__":
    sys.exit(main())
