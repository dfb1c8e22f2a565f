"""Questions about order on 12 million events, beside Polars and chdb; and subsequences, beside SPMF."""

import csv
import gzip
import json
import os
import shlex
import statistics
import subprocess
import sys
from itertools import groupby
from pathlib import Path

from harness import Bench, in_turn, timed
from imports import funnel, write_csv

STEPS = "start step_1 step_2 step_3 confirm"
# The peers' name for each question, and our command.
QUESTIONS = {
    "funnel": f"funnel {STEPS}",
    "funnel-30min": f"funnel {STEPS} --within 30m",
    "never": "match 'start & !(start .. confirm)'",
    "variants": "paths",
    "edges": "flow",
}
PROMPT_ROUNDS = 9


class Prompt:
    """A running `actlex repl`. `version` follows each command, to show where its output ends."""

    def __init__(self, bench: Bench, workspace: Path) -> None:
        pipe = subprocess.PIPE
        command = [bench.actlex, "-w", str(workspace), "repl"]
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)

    def ask(self, command: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(command, "version", sep="\n", file=self.process.stdin, flush=True)
        lines = []
        while not (line := self.process.stdout.readline()).startswith("actlex "):
            if not line:
                raise RuntimeError(f"`{command}` ended the prompt")
            lines.append(line)
        return "".join(lines)

    def close(self) -> None:
        self.process.communicate()


def time_peers(bench: Bench, log: Path) -> dict[str, tuple[float, str, list[int]]]:
    """For each question, the faster peer's seconds, name and answer."""
    script = bench.data.parent / "baselines" / "journeys.py"
    output = subprocess.run([sys.executable, script, log, *STEPS.split()], check=True, capture_output=True, text=True)
    fastest: dict[str, tuple[float, str, list[int]]] = {}
    for line in output.stdout.splitlines():
        question, peer, seconds = line.split()[:3]
        result = float(seconds), peer, json.loads(line[line.index("[") : line.index("]") + 1])
        fastest[question] = min(result, fastest.get(question, result))
    return fastest


def journeys(bench: Bench) -> None:
    log, workspace = bench.folder / "many.csv", bench.folder / "many.db"
    write_csv(log, funnel(bench, 50))
    bench.run(workspace, "import", str(log))
    _, seconds, megabytes = bench.measure(workspace, "flow")
    bench.judge(megabytes < 400, f"the first question, which reads all events: {seconds:.2f} s in {megabytes:.0f} MB")
    peers = time_peers(bench, log)
    prompt = Prompt(bench, workspace)
    for question, command in QUESTIONS.items():
        peer_seconds, peer, answer = peers[question]
        text = prompt.ask(command)
        if question == "edges":  # the peers count neither starts nor ends
            agrees = answer == [sum(bool(row["from"] and row["to"]) for row in bench.run(workspace, "flow"))]
        else:
            agrees = all(f"{count:,}" in text for count in answer)
        ours = statistics.median(timed(lambda: prompt.ask(command)) for _ in range(PROMPT_ROUNDS))
        _, seconds, megabytes = bench.measure(workspace, *shlex.split(command), *["--top", "20"] * (question == "never"))
        bench.judge(
            agrees and peer_seconds >= 3 * ours and seconds < 1 and megabytes < 400,
            f"{question}: actlex {1000 * ours:.1f} ms, {peer} {1000 * peer_seconds:.0f} ms, {peer_seconds / ours:.1f}x "
            f"(target 3x); a new process {seconds:.2f} s in {megabytes:.0f} MB" + ("" if agrees else "; ANOTHER ANSWER"),
        )
    prompt.close()
    log.unlink()
    workspace.unlink()


def write_for_spmf(log: Path, path: Path) -> None:
    """A line a session, of numbered actions. Each session's rows must be together and in order."""
    numbers: dict[str, int] = {}
    with gzip.open(log, "rt", newline="") as source, path.open("w") as target:
        for _, rows in groupby(csv.DictReader(source), key=lambda row: (row["participant"], row["session"])):
            print(*(f"{numbers.setdefault(row['action'], len(numbers) + 1)} -1" for row in rows), -2, file=target)


def subsequences(bench: Bench) -> None:
    """Whole commands, which write every subsequence. SPMF runs the faster of two of its algorithms."""
    sequences, found = bench.folder / "spmf.txt", bench.folder / "found.txt"
    for name, support in ("sepsis", "10%"), ("sepsis", "5%"), ("hospital-billing", "0.1%"), ("funnel", "0.1%"):
        log, workspace = bench.data / f"{name}.csv.gz", bench.folder / f"{name}.db"
        bench.run(workspace, "import", str(log))
        write_for_spmf(log, sequences)
        ours = [bench.actlex, "-w", str(workspace), "frequent", "--gaps", "--length", "1", "--support", support, "--csv"]

        def spmf(algorithm: str) -> float:
            command = ["java", "-jar", os.environ["SPMF_JAR"], "run", algorithm, str(sequences), str(found), support]
            return timed(lambda: subprocess.run(command, check=True, capture_output=True))

        algorithm = min("PrefixSpan", "CM-SPAM", key=spmf)
        seconds, peer = in_turn(
            lambda: timed(lambda: subprocess.run(ours, check=True, capture_output=True)), lambda: spmf(algorithm)
        )
        rows = csv.DictReader(subprocess.run(ours, check=True, capture_output=True, text=True).stdout.splitlines())
        supports = sorted(int(row["sessions"]) for row in rows)
        agrees = supports == sorted(int(line.split()[-1]) for line in found.read_text().splitlines())
        bench.judge(
            agrees and peer >= 2 * seconds,
            f"{name} at {support}, {len(supports):,} subsequences: actlex {seconds:.3f} s, SPMF's {algorithm} {peer:.3f} s, "
            f"{peer / seconds:.1f}x (target 2x)" + ("" if agrees else "; OTHER SUPPORTS"),
        )
