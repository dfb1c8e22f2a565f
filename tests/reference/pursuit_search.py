#!/usr/bin/env python3
"""Chooses the thresholds of src/signal/gaze_pursuit.c by the cross-entropy method, and grades that
choice by cross-validation over participants. It takes a few minutes. Needs NumPy, pandas and a C compiler.

usage: pursuit_search.py FOLDER    (which holds coded-pursuit.csv.gz and coded-gaze.csv.gz)
"""
import ctypes
import pathlib
import re
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd

SOURCE = pathlib.Path(__file__).resolve().parents[2] / "src"
PX_PER_DEGREE = 32.3
FIXATION, PURSUIT, OTHER = 0, 1, 2
FOLDS, ROUNDS, DRAWS, ELITE = 10, 8, 80, 16
PENALTY = 10  # for each unit of kappa that the fixations on still images lose
# Hertz, and the standard deviation of the added noise in degrees. The first changes nothing.
TRACKERS = [(1000, 0), (250, 0.05), (120, 0.2), (60, 0.1)]
RANGES = dict(
    JUMP_SPEED=(3, 20), JUMP_NOISES=(2, 6), RANGE_NOISES=(4, 24), MAX_CATCH_UP_DEGREES=(2, 8),
    MIN_CATCH_UP_COSINE=(0.4, 0.9), CONTEXT_MS=(1000, 8000), MIN_REST_MS=(40, 200),
    FAST_RADIUS_MS=(80, 400), FAST_SPEED=(1, 5), FAST_DEGREES=(1, 4), FAST_MS=(50, 300),
    SLOW_RADIUS_MS=(150, 600), SLOW_SPEED=(0.3, 2), SLOW_DEGREES=(0.6, 2.4), SLOW_MS=(250, 1000),
    SLOW_SHARE=(0.1, 0.6))
NO_PURSUIT = dict(FAST_SPEED=np.inf, SLOW_SPEED=np.inf)

ENTRY = """
typedef struct { GazeTrack track; GazeKind *kinds; } Prepared;

Prepared *find_saccades(int count, const double *samples)
{
    g_autofree Event *events = g_new0(Event, count);
    for (int i = 0; i < count; i++, samples += 3)
        events[i] = (Event){llround(1000 * samples[0]), samples[1], samples[2], EVENT_GAZE};
    g_auto(GazeTrack) track = gaze_track_read(events, count, (ScreenBounds){0, 0, 1024, 768}, %g);
    Prepared prepared = {bridge_losses(&track), g_new0(GazeKind, count + 1)};
    gaze_peaks_classify(&prepared.track, prepared.kinds);
    return g_memdup2(&prepared, sizeof prepared);
}

void classify(const Prepared *prepared, signed char *found)
{
    const GazeTrack *track = &prepared->track;
    g_autofree GazeKind *kinds = g_memdup2(prepared->kinds, track->count + 1);
    gaze_pursuit_classify(track, kinds);
    g_autoptr(GArray) events = collect_events(track, kinds, MIN_FIXATION_MS);
    for (GazeEvent *e = (void *)events->data; e < (GazeEvent *)events->data + events->len; e++)
        memset(found + e->first, e->kind, e->last + 1 - e->first);
}
""" % PX_PER_DEGREE


def build_detector():
    """The detector as a library in which the thresholds are variables."""
    code = (SOURCE / "signal/gaze_pursuit.c").read_text()
    code = re.sub(r"#define (%s) ([\d.]+)" % "|".join(RANGES), r"double \1 = \2;", code)
    code += '#include "signal/gaze_events.c"'
    others = [f"{SOURCE}/signal/{name}.c" for name in
              "gaze_peaks gaze_track gaze_metrics gaze_thresholds idt".split()]
    flags = subprocess.check_output("pkg-config --cflags --libs glib-2.0 gsl".split(), text=True)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-I{SOURCE}", "-o", f"{folder}/gaze.so",
                        "-xc", "-", *others, *flags.split()], input=code + ENTRY, text=True, check=True)
        detector = ctypes.CDLL(f"{folder}/gaze.so")
    detector.find_saccades.restype = ctypes.c_void_p
    return detector


def prepare(detector, recording, hertz, noise, random):
    """A track of fewer and noisier samples with its saccades found, and each coder's kinds."""
    ms = recording.time_ms.to_numpy()
    step = np.median(np.diff(ms))
    if 1000 / hertz > step:
        recording = recording.iloc[np.searchsorted(ms, np.arange(ms[0], ms[-1], 1000 / hertz) - step / 2)]
    samples = np.array(recording[["time_ms", "x", "y"]], float, order="C")
    seen = samples[:, 1:].any(axis=1)
    samples[seen, 1:] += random.normal(0, noise * PX_PER_DEGREE, (seen.sum(), 2))
    kinds = {"fixation": FIXATION, "pursuit": PURSUIT}
    return (ctypes.c_void_p(detector.find_saccades(len(samples), samples.ctypes)),
            np.array([recording[coder].map(kinds).fillna(OTHER) for coder in ("coder_mn", "coder_ra")], np.int8))


def confusions(detector, thresholds, tracks):
    """For each tracker and coder, the samples by detected and coded kind."""
    for name, value in thresholds.items():
        ctypes.c_double.in_dll(detector, name).value = value
    counts = np.zeros((len(TRACKERS), 2, 9))
    for versions in tracks:
        for tracker, (prepared, coded) in enumerate(versions):
            found = np.full(coded.shape[1], OTHER, np.int8)
            detector.classify(prepared, found.ctypes)
            counts[tracker] += [np.bincount(own, minlength=9) for own in 3 * np.minimum(found, OTHER) + coded]
    return counts.reshape(-1, 2, 3, 3)


def kappa(counts, kind):
    """Cohen's kappa of one kind against the rest on each tracker, averaged over the coders."""
    shares = counts / counts.sum((2, 3), keepdims=True)
    found, coded = shares[..., kind, :].sum(-1), shares[..., kind].sum(-1)
    return (2 * (shares[..., kind, kind] - found * coded) / (found + coded - 2 * found * coded)).mean(-1)


def search(detector, moving, still):
    """Thresholds that find the pursuit in `moving`, and spare the fixations in `still`."""
    before = kappa(confusions(detector, NO_PURSUIT, still), FIXATION)

    def thresholds(logs):
        return {name: float("%.2g" % value) for name, value in zip(RANGES, np.exp(logs))}

    def score(logs):
        loss = before - kappa(confusions(detector, thresholds(logs), still), FIXATION)
        return kappa(confusions(detector, thresholds(logs), moving), PURSUIT).mean() - PENALTY * max(*loss, 0)

    random = np.random.default_rng(1)
    low, high = np.log(list(RANGES.values())).T
    draws = random.uniform(low, high, (DRAWS, len(RANGES)))
    for _ in range(ROUNDS):
        elite = np.array(sorted(draws, key=score)[-ELITE:])
        draws = random.normal(elite.mean(0), elite.std(0), draws.shape).clip(low, high)
    return thresholds(elite.mean(0))


def main(folder):
    detector = build_detector()
    table = pd.concat(pd.read_csv(f"{folder}/coded-{name}.csv.gz") for name in ("pursuit", "gaze"))
    people = sorted(set(table.participant))
    random = np.random.default_rng(1)
    recordings = [(people.index(rows.participant.iloc[0]) % FOLDS, rows.task.iloc[0],
                   [prepare(detector, rows, *tracker, random) for tracker in TRACKERS])
                  for _, rows in table.fillna({"task": "still"}).groupby("session")]
    everyone = set(range(FOLDS))

    def tracks(folds, tasks):
        return [versions for fold, task, versions in recordings if fold in folds and task in tasks]

    def choose(folds):
        return search(detector, tracks(folds, ["dots", "video"]), tracks(folds, ["still"]))

    def report(title, choices):
        """`choices` pairs some folds with the thresholds for them."""
        dots, video, still = (sum(confusions(detector, chosen, tracks(folds, [task])) for folds, chosen in choices)
                              for task in ("dots", "video", "still"))
        print(title)
        for name, counts, kind in [("pursuit, moving", dots + video, PURSUIT), ("pursuit, video", video, PURSUIT),
                                   ("fixation, moving", dots + video, FIXATION), ("fixation, still", still, FIXATION)]:
            print(f"  {name:18}", kappa(counts, kind).round(3), flush=True)

    print("kappas by tracker:", TRACKERS)
    report("as built", [(everyone, {})])
    report("no pursuit", [(everyone, NO_PURSUIT)])
    chosen = choose(everyone)
    report(f"chosen on everyone: {chosen}", [(everyone, chosen)])
    report("held out", [({fold}, choose(everyone - {fold})) for fold in everyone])


if __name__ == "__main__":
    main(sys.argv[1])
