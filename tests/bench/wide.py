#!/usr/bin/env python3
"""Times every command on every input, at its usual size and at ten times that.

The inputs are the logs in DATA, and the shapes that DATA/../cases/growth/shapes.py simulates.
On the command line a command is a new process, on a workspace in which nothing has been computed.
At the prompt and in the workbench, the commands follow each other in one process. A command that
an input cannot answer is passed over. The worst gap comes first, and the exit status is 1 if a
target is missed. Memory is the peak resident size.
"""

import argparse
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from select import select

from terminal import Terminal
from wide_cases import CASES, UNTIMED, placeholders
from wide_inputs import Input, all_inputs

MAX_GROWTH = 12  # of the time, for ten times the input
MAX_SECONDS = 30  # at the usual size
MAX_STOP_SECONDS = 1  # after Ctrl-C
NOISE_SECONDS = 0.03  # a shorter time counts as this, since start-up and noise make most of it


@dataclass
class Run:
    seconds: float
    megabytes: float
    succeeded: bool
    stop_seconds: float | None = None  # if the time ran out: from Ctrl-C to the end


@dataclass
class Row:
    line: str
    input: str
    through: str
    usual: Run
    tenfold: Run | None

    @property
    def growth(self) -> float:
        """For a run that was stopped, a lower bound."""
        return self.tenfold.seconds / max(self.usual.seconds, NOISE_SECONDS) if self.tenfold else 0

    @property
    def gap(self) -> float:
        """Over 1 if a target is missed."""
        stops = [run.stop_seconds or 0 for run in (self.usual, self.tenfold) if run]
        return max(
            self.growth / MAX_GROWTH,
            self.usual.seconds / MAX_SECONDS,
            max(stops) / MAX_STOP_SECONDS,
        )

    def __str__(self) -> str:
        def cells(run: Run | None) -> str:
            if not run:
                return " " * 18
            mark = " " if run.stop_seconds is None else ">"
            return f"{mark}{run.seconds:6.2f} s {run.megabytes:5.0f} MB"

        stops = [run.stop_seconds for run in (self.usual, self.tenfold) if run and run.stop_seconds]
        return (
            f"{self.gap:5.2f} {self.input:16} {self.through:9} {cells(self.usual)} "
            f"{cells(self.tenfold)} {self.growth:5.1f}x  {self.line}"
            + (f"  (stopped in {max(stops):.1f} s)" if stops else "")
        )


def run_process(command: list[str], folder: Path, limit: float) -> Run:
    start = time.perf_counter()
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdin=nowhere, stdout=nowhere, stderr=nowhere)
    ending = os.pidfd_open(process.pid)
    ended = bool(select([ending], [], [], limit)[0])
    seconds = time.perf_counter() - start
    if not ended:
        process.send_signal(signal.SIGINT)
        if not select([ending], [], [], 10 * MAX_STOP_SECONDS)[0]:
            process.kill()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    os.close(ending)
    stop_seconds = None if ended else time.perf_counter() - start - seconds
    return Run(seconds, usage.ru_maxrss / 1000, not ended or status == 0, stop_seconds)


class Workspace:
    """One input at one size, imported."""

    def __init__(self, actlex: str, source: Input, copies: int, folder: Path, limit: float) -> None:
        self.actlex = actlex
        self.limit = limit
        self.path = folder / f"{copies}.db"
        self.scratch = folder / "scratch"
        log = source.write(copies, folder)
        command = [actlex, "-w", str(self.path), "import", str(log), *source.options]
        self.importing = run_process(command, folder, 100 * MAX_SECONDS)
        self.words = placeholders(self.rows)

    def fresh_copy(self) -> list[str]:
        """The start of a command line for it."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        shutil.copy(self.path, self.scratch / "copy.db")
        return [self.actlex, "-w", str(self.scratch / "copy.db")]

    def rows(self, line: str) -> list[dict]:
        command = [*self.fresh_copy(), "--json", *shlex.split(line)]
        return json.loads(subprocess.run(command, capture_output=True).stdout or "[]")

    def filled(self, line: str) -> str:
        return line.format(folder=self.scratch, **self.words)

    def on_command_line(self, case: str) -> Run:
        """Of a case's lines, only the last is timed."""
        start = self.fresh_copy()
        lines = [shlex.split(self.filled(line)) for line in case.split("; ")]
        return [run_process([*start, *words], self.scratch, self.limit) for words in lines][-1]

    def on_terminal(self, through: str, cases: list[str]) -> dict[str, Run]:
        at_prompt = through == "prompt"
        runs = {}
        with Terminal(self.fresh_copy() + (["repl"] if at_prompt else [])) as terminal:
            for case in cases:
                for line in case.split("; "):
                    seconds = terminal.seconds_to_finish(
                        ("" if at_prompt else ":") + self.filled(line)
                    )
                runs[case] = Run(seconds, terminal.peak_megabytes(), True)
        return runs


def time_input(options: argparse.Namespace, source: Input, cases: list[str]) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        usual = Workspace(options.actlex, source, 1, Path(folder), 1.1 * MAX_SECONDS)
        tenfold = None
        if not options.usual_only:
            tenfold = Workspace(options.actlex, source, 10, Path(folder), options.limit)
        rows = []

        def add(*cells) -> None:
            rows.append(Row(*cells))
            print(rows[-1], file=sys.stderr, flush=True)

        add("import", source.name, "command", usual.importing, tenfold and tenfold.importing)
        for case in cases:
            run = usual.on_command_line(case)
            if run.succeeded:
                is_worth_more = tenfold and run.seconds < options.limit / MAX_GROWTH
                add(
                    case,
                    source.name,
                    "command",
                    run,
                    is_worth_more and tenfold.on_command_line(case) or None,
                )
        finished = [
            row.line
            for row in rows[1:]
            if all(run.stop_seconds is None for run in (row.usual, row.tenfold) if run)
            and bool(row.tenfold) == bool(tenfold)
            and not row.line.startswith(("drop", "split"))  # they would change the later inputs
        ]
        for through in options.through:
            small = usual.on_terminal(through, finished)
            large = tenfold.on_terminal(through, finished) if tenfold else {}
            for case in finished:
                add(case, source.name, through, small[case], large.get(case))
        return rows


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("actlex", type=os.path.abspath)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("--inputs", nargs="+", help="only the inputs with these names")
    parser.add_argument(
        "--commands", nargs="+", default=list(CASES), choices=list(CASES), metavar="NAME"
    )
    interfaces = ["prompt", "workbench"]
    parser.add_argument("--through", nargs="*", default=interfaces, choices=interfaces,
                        help="the interfaces to time besides the command line")  # fmt: skip
    parser.add_argument("--usual-only", action="store_true", help="leave out the tenfold inputs")
    parser.add_argument("--limit", type=float, default=MAX_GROWTH * MAX_SECONDS,
                        help="the seconds after which a tenfold run gets Ctrl-C")  # fmt: skip
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    listed = subprocess.run([options.actlex, "help", "--json"], capture_output=True, check=True)
    missing = {row["command"] for row in json.loads(listed.stdout)} - {*CASES, *UNTIMED}
    if missing:
        sys.exit(f"wide_cases.py has no case for {', '.join(sorted(missing))}")
    cases = [case for name in options.commands for case in CASES[name]]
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
