"""Learning to rank UI elements, on published traces and on many simulated sessions."""

import random

from harness import Bench

SPLIT = ("--known", "split = 'train'", "--where", "split = 'test'")
STEPS, ELEMENTS = 6, 5000


def simulated(bench: Bench, sessions: int) -> tuple[float, float]:
    """Seconds and MB to cross-validate on sessions that half the time follow a fixed link."""
    draw = random.Random(1)
    log, workspace = bench.folder / "clicks.csv", bench.folder / f"clicks-{sessions}.db"
    with log.open("w") as rows:
        rows.write("session,action,role,label\n")
        for session in range(sessions):
            element = 0
            for _ in range(STEPS):
                anywhere = int(draw.paretovariate(0.7))
                element = draw.choice((7 * element + 1, anywhere)) % ELEMENTS
                rows.write(f"s{session},click,link,page {element}\n")
    bench.run(workspace, "import", str(log))
    return bench.measure(workspace, "forecast")[1:]


def forecasts(bench: Bench) -> None:
    for name in ("webarena", "miniwob", "menus"):
        workspace = bench.folder / f"{name}.db"
        files = [str(bench.data / f"{name}-{part}.jsonl.gz") for part in ("train", "test")]
        bench.run(workspace, "import", *files)
        _, seconds, peak = bench.measure(workspace, "forecast", *SPLIT)
        bench.judge(seconds < 10, f"{name}: {seconds:.1f} s, {peak:.0f} MB (target 10 s)")
    few, (seconds, peak) = simulated(bench, 20_000)[0], simulated(bench, 100_000)
    bench.judge(
        seconds < 5 * few,
        f"100,000 sessions: {seconds:.0f} s, {peak:.0f} MB; 20,000: {few:.0f} s (target: linear)",
    )
