"""Forests and boosted trees beside LightGBM, on the same arrays, with binning on both sides.

LightGBM grows a tree for each class, so the forests have two classes, which suits it best. Of each
five participants, one is held out to show that both sides learn as much."""

import csv
import gzip
import subprocess
from functools import partial
from itertools import groupby
from pathlib import Path

from harness import Bench, in_turn, timed

TARGET, ROUNDS = 2, 3
MAX_LEAVES = 2**13  # LightGBM keeps a histogram for each, and would only be slower with more
HISTORY, INTERVALS, TYPING_STRIDE = 7, 36, 12
LISTS, CANDIDATES, LAGS = 16_000, 20, 32
LIGHTGBM = {"num_threads": 2, "verbosity": -1, "min_data_in_leaf": 1, "min_data_in_bin": 1}


def sessions(bench: Bench, name: str):
    """Each session's rows, and its participant's number."""
    people = {}
    with gzip.open(bench.data / f"{name}.csv.gz", "rt", newline="") as table:
        log = csv.DictReader(table)
        for (person, _), rows in groupby(log, key=lambda row: (row["participant"], row["session"])):
            yield list(rows), people.setdefault(person, len(people))


def command_runs(bench: Bench, length: int):
    """Every run of so many commands, numbered by name, and the participant of each run."""
    import numpy as np

    log = [([row["action"] for row in rows], who) for rows, who in sessions(bench, "commands")]
    codes = {name: code for code, name in enumerate(sorted({n for s, _ in log for n in s}))}
    runs, people = [], []
    for names, who in log:
        if len(names) >= length:
            runs.append(np.lib.stride_tricks.sliding_window_view([codes[n] for n in names], length))
            people += [who] * len(runs[-1])
    return np.concatenate(runs), np.array(people)


def commonest_command(bench: Bench):
    """From the last seven commands, whether the commonest of all comes next."""
    import numpy as np

    runs, people = command_runs(bench, HISTORY + 1)
    return runs[:, :-1], runs[:, -1] == np.bincount(runs[:, -1]).argmax(), people


def typing_task(bench: Bench):
    """From the times between key events, whether the text is being copied."""
    import numpy as np

    windows, labels, people = [], [], []
    for rows, who in sessions(bench, "typing"):
        gaps = np.diff([float(row["time_ms"]) for row in rows])
        if len(gaps) >= INTERVALS:
            windows.append(np.lib.stride_tricks.sliding_window_view(gaps, INTERVALS)[::TYPING_STRIDE])
            labels += [rows[0]["task"] == "copy"] * len(windows[-1])
            people += [who] * len(windows[-1])
    return np.concatenate(windows), np.array(labels), np.array(people)


def candidate_lists(runs, counted):
    """For each run, features of the likeliest last commands, and which of them it has. How often
    one command follows another at each distance is taken from the runs `counted`."""
    import numpy as np

    size = 1 + max(runs.max(), counted.max())
    follows = np.ones((LAGS, size, size), np.float32)
    for lag in range(LAGS):
        np.add.at(follows[lag], (counted[:, -2 - lag], counted[:, -1]), 1)
    follows /= follows.sum(axis=2, keepdims=True)
    candidates = np.argsort(-follows[0], axis=1)[runs[:, -2], :CANDIDATES]
    listed = (candidates == runs[:, -1:]).any(axis=1)
    runs, candidates = runs[listed][:LISTS], candidates[listed][:LISTS, :, None]
    before = runs[:, None, -2::-1]
    same = before == candidates
    rates = follows[np.arange(LAGS), before, candidates]
    features = np.concatenate([rates, rates.cumsum(axis=2), same, same.cumsum(axis=2)], axis=2)
    return features.reshape(-1, 4 * LAGS), (candidates[..., 0] == runs[:, -1:]).ravel()


class Contest:
    """One set of arrays, which both sides fit and predict."""

    def __init__(self, bench: Bench, title: str, train, labels, test, lengths=None) -> None:
        self.bench, self.title, self.labels, self.lengths = bench, title, labels, lengths
        self.train, self.test = train.astype("float32", "C"), test.astype("float32", "C")
        self.train.tofile(bench.folder / "train")
        self.test.tofile(bench.folder / "test")
        labels.astype("uint32").tofile(bench.folder / "labels")
        if lengths is not None:
            lengths.astype("uint32").tofile(bench.folder / "lengths")

    def ours(self, kind: str, trees: int, depth: int) -> float:
        program = Path(self.bench.actlex).parent / "tests" / "bench-trees"
        command = [program, kind, *map(str, (self.train.shape[1], trees, depth))]
        return float(subprocess.check_output(command, cwd=self.bench.folder))

    def theirs(self, settings: dict, trees: int) -> float:
        import lightgbm

        def fit() -> None:
            data = lightgbm.Dataset(self.train, self.labels, group=self.lengths)
            self.model = lightgbm.train(LIGHTGBM | settings, data, trees, keep_training_booster=True)

        return timed(fit)

    def judge(self, kind: str, trees: int, depth: int, settings: dict, accuracies) -> None:
        """`accuracies` takes the file of our predictions, and LightGBM's."""
        settings = {"max_depth": depth, "num_leaves": min(2**depth, MAX_LEAVES)} | settings
        ours, peer = in_turn(
            partial(self.ours, kind, trees, depth), partial(self.theirs, settings, trees), ROUNDS
        )
        right = accuracies(self.bench.folder / "predicted", self.model.predict(self.test))
        self.bench.judge(
            peer >= TARGET * ours,
            f"{self.title}, {len(self.train):,} x {self.train.shape[1]}, {trees} trees of depth "
            f"{depth}: actlex {ours:.3f} s (accuracy {right[0]:.3f}), LightGBM {peer:.3f} s "
            f"({right[1]:.3f}), {peer / ours:.1f}x (target {TARGET}x)",
        )


def forest(bench: Bench, title: str, kind: str, features, labels, people) -> None:
    """LightGBM samples rows without replacement, and takes as many as a bootstrap has distinct."""
    import numpy as np

    held_out = people % 5 == 0
    contest = Contest(bench, title, features[~held_out], labels[~held_out], features[held_out])
    columns = features.shape[1]
    settings = {
        "boosting": "rf",
        "objective": "l2",  # on labels of 0 and 1, the same splits as by Gini impurity
        "bagging_fraction": 0.632,
        "bagging_freq": 1,
        "feature_fraction_bynode": int(columns**0.5) / columns,
        "max_bin": 128 if kind == "forest" else int(features.max()) + 1,
    }

    def accuracies(path: Path, theirs) -> list[float]:
        ours = np.fromfile(path, "float32")[1::2]
        return [np.mean((shares > 0.5) == labels[held_out]) for shares in (ours, theirs)]

    contest.judge(kind, 50, 10, settings, accuracies)
    contest.judge(kind, 6, 20, settings, accuracies)


def boosting(bench: Bench) -> None:
    """The settings are those of `forecast`. LightGBM's loss is a softmax over each list too, and it
    runs both on all rows and with its own sampling by gradients."""
    import numpy as np

    runs, people = command_runs(bench, LAGS + 1)
    order = np.random.default_rng(1).permutation(len(runs))
    runs, part = runs[order], people[order] % 5
    train, labels = candidate_lists(runs[(part == 1) | (part == 2)], runs[part > 2])
    test, truths = candidate_lists(runs[part == 0], runs[part > 2])
    contest = Contest(bench, "", train, labels, test, np.full(len(train) // CANDIDATES, CANDIDATES))

    def accuracies(path: Path, theirs) -> list[float]:
        best = (s.reshape(-1, CANDIDATES).argmax(axis=1) for s in (np.fromfile(path), theirs))
        return [np.mean(b == truths.reshape(-1, CANDIDATES).argmax(axis=1)) for b in best]

    settings = {
        "objective": "rank_xendcg",
        "learning_rate": 0.1,
        "lambda_l2": 20,
        "min_sum_hessian_in_leaf": 2,
        "feature_fraction": 0.25,
        "max_bin": 64,
        "force_col_wise": True,  # faster here than its own choice
    }
    for sampling, name in (("bagging", "all rows"), ("goss", "GOSS")):
        contest.title = f"boosting on the commands (LightGBM with {name})"
        contest.judge("boosting", 150, 5, settings | {"data_sample_strategy": sampling}, accuracies)


def trees(bench: Bench) -> None:
    forest(bench, "forest on the commands", "categorical-forest", *commonest_command(bench))
    forest(bench, "forest on the typing", "forest", *typing_task(bench))
    boosting(bench)
