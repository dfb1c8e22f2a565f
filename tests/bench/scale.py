"""Importing, learning and the screens, on one, ten and a hundred copies of the typing data."""

import statistics
from pathlib import Path
from typing import NamedTuple

from harness import Bench
from terminal import Terminal, tour
from wide_process import run_process

COPIES = (1, 10, 100)
SLACK = 1.2
MAX_OPEN_S = 0.3


class Figures(NamedTuple):
    events: int
    import_s: float
    learn_s: float


def write_copies(bench: Bench, copies: int) -> Path:
    """Each copy's participants have names of their own."""
    header, _, rows = bench.log.read_bytes().rstrip().partition(b"\n")
    log = bench.folder / "copies.csv"
    with log.open("wb") as file:
        file.write(header)
        for copy in range(copies):
            file.write((b"\n" + rows).replace(b"\n", b"\n%02d-" % copy))
    return log


def open_commonest_activity(bench: Bench, workspace: Path) -> None:
    commonest = bench.run(workspace, "vocab", "--top", "1")[0]
    command = [bench.actlex, "-w", str(workspace)]
    runs = [run_process([*command, "context", commonest["id"]], bench.folder, 60, False) for _ in range(3)]
    printed = statistics.median(run.seconds for run in runs)
    with Terminal(command) as terminal:
        terminal.seconds_until(b"00-")
        terminal.seconds_to_paint("2")
        opened = terminal.seconds_to_finish("")
        megabytes = terminal.peak_megabytes()
    bench.judge(
        all(run.succeeded for run in runs) and max(printed, opened) <= MAX_OPEN_S,
        f"  the commonest activity, {commonest['occurrences']:,} times: `context` {printed:.2f} s; Enter in "
        f"the workbench {opened:.2f} s, in {megabytes:.0f} MB (target {MAX_OPEN_S} s)",
    )


def measure(bench: Bench, copies: int) -> Figures:
    """The times are of whole commands: the median of three, but for the largest."""
    log, workspace = write_copies(bench, copies), bench.folder / "scale.db"
    imports, learnings = [], []
    for _ in range(1 if copies == COPIES[-1] else 3):
        workspace.unlink(missing_ok=True)
        imports.append(bench.measure(workspace, "import", str(log)))
        learnings.append(bench.measure(workspace, "learn"))
    log.unlink()
    events = imports[0][0][0]["events"]
    figures = Figures(events, *(statistics.median(run[1] for run in runs) for runs in (imports, learnings)))
    import_mb, learn_mb = (max(run[2] for run in runs) for runs in (imports, learnings))
    each = learn_mb * 1e6 / events
    bench.judge(import_mb < 200, f"{events:,} events: import {figures.import_s:.2f} s in {import_mb:.0f} MB (target 200 MB)")
    bench.judge(each < 24, f"  learn {figures.learn_s:.2f} s in {learn_mb:.0f} MB, {each:.1f} bytes an atom (target 24)")
    with Terminal([bench.actlex, "-w", str(workspace)]) as terminal:
        first = terminal.seconds_until(b"00-")
        delays = sorted(1000 * terminal.seconds_to_paint(key) for key in tour("241"))
    bench.judge(
        delays[-1] < 16,
        f"  first screen {1000 * first:.0f} ms; key to paint, {len(delays)} keys: median "
        f"{statistics.median(delays):.1f} ms, worst {delays[-1]:.1f} ms (target 16 ms)",
    )
    open_commonest_activity(bench, workspace)
    workspace.unlink()
    return figures


def scale(bench: Bench) -> None:
    sizes = [measure(bench, copies) for copies in COPIES]
    for small, large in zip(sizes, sizes[1:]):
        data = large.events / small.events
        importing, learning = large.import_s / small.import_s, large.learn_s / small.learn_s
        bench.judge(
            max(importing, learning) <= SLACK * data,
            f"{data:.0f}x the events, to {large.events:,}: import takes {importing:.1f}x, learn "
            f"{learning:.1f}x (target {SLACK * data:.0f}x)",
        )
