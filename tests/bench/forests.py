"""Growing a forest on the Unix commands, beside scikit-learn."""

import statistics

from harness import Bench, timed
from trees import HISTORY, command_runs

FOLDS, TREES, DEPTH = 5, 50, 20


def peer_seconds(bench: Bench) -> float:
    """The median fit of a fold, on the same rows."""
    from sklearn.ensemble import RandomForestClassifier

    samples, people = command_runs(bench, HISTORY + 1)
    folds = people % FOLDS
    forest = RandomForestClassifier(n_estimators=TREES, max_depth=DEPTH, n_jobs=2)
    trainings = (samples[folds != fold] for fold in range(FOLDS))
    return statistics.median(timed(lambda: forest.fit(x[:, :-1], x[:, -1])) for x in trainings)


def forests(bench: Bench) -> None:
    workspace = bench.folder / "commands.db"
    bench.run(workspace, "import", str(bench.data / "commands.csv.gz"))
    options = f"--model forest --folds {FOLDS} --trees {TREES} --depth {DEPTH}"
    rows, seconds, peak = bench.measure(workspace, "predict", "next", *options.split())
    ours, peer = rows[0]["fit_seconds"], peer_seconds(bench)
    bench.judge(
        peer >= 5 * ours and peak < 500,
        f"{TREES} trees of depth {DEPTH}: actlex {ours:.2f} s a fold ({seconds:.1f} s in all, "
        f"{peak:.0f} MB), scikit-learn {peer:.2f} s, {peer / ours:.1f}x (targets 5x, 500 MB)",
    )
