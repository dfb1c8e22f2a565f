#!/usr/bin/env python3
"""Measures actlex beside its peers: bench.py ACTLEX DATA-FOLDER [PART...]

    merges      needs the youtokentome package
    import      needs the sqlite3 shell
    sessions    imports 2.6 million of them, and opens the workbench
    journeys    needs polars, chdb and pyarrow, and the peers' script in DATA-FOLDER/../baselines
    subsequences   needs java, and SPMF's jar in the variable SPMF_JAR
    screens
    training    needs torch and tokenizers
    embedding   needs sentence-transformers and onnxruntime
    search      takes some minutes, to embed 100,000 summaries
    synonyms
    forecasts
    forests     needs scikit-learn
    trees       needs lightgbm, and `make tests/bench-trees` in the folder of ACTLEX
    tuning, encoder-tuning   need torch, transformers and peft
    summarising   needs those, ctranslate2, and the peer's script in DATA-FOLDER/../baselines
    scale       needs 20 GB of disk
    gpu         needs a GPU, and all that training, embedding and tuning do

The default is all. Each pair of programs runs in turn on the same two processors, or for `gpu`
on all of them. Memory is read
from GNU time. The exit status is 1 if a target is missed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from encoder_tuning import encoder_tuning
from gpu import gpu
from forecasts import forecasts
from forests import forests
from harness import ROUNDS, Bench, in_turn, timed, write_as_text
from imports import imports, many_sessions
from journeys import journeys, subsequences
from language import summarising, tuning
from meaning import embedding, search, synonyms
from scale import scale
from terminal import Terminal, tour
from trees import trees

MERGES = 900


def time_merges(bench: Bench, workspace: Path) -> None:
    import youtokentome

    text = bench.folder / "atoms.txt"
    atoms, alphabet = write_as_text(workspace, text)
    size = alphabet + MERGES + 5  # its four special tokens and its word boundary

    def theirs() -> float:
        model = str(bench.folder / "model")
        kept = os.dup(2)
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        seconds = timed(lambda: youtokentome.BPE.train(str(text), model, size, n_threads=2))
        os.dup2(kept, 2)
        os.close(kept)
        return seconds

    ours, peer = in_turn(lambda: bench.run(workspace, "learn")[0]["seconds"], theirs)
    bench.judge(
        peer >= 8 * ours,
        f"{MERGES} merges, {atoms:,} atoms: actlex {ours:.3f} s, YouTokenToMe {peer:.3f} s, "
        f"{peer / ours:.1f}x (target 8x)",
    )


def merges(bench: Bench) -> None:
    time_merges(bench, bench.small)
    time_merges(bench, bench.large)


def screens(bench: Bench) -> None:
    command = [bench.actlex, "-w", str(bench.large)]
    events = sum(row["events"] for row in bench.run(bench.large, "sessions"))
    first_row = bench.run(bench.large, "sessions")[0]["session"].encode()
    starts = []
    for _ in range(2 * ROUNDS):
        with Terminal(command) as terminal:
            starts.append(1000 * terminal.seconds_until(first_row))
    bench.judge(
        max(starts) < 100,
        f"first screen, {events:,} events: median {statistics.median(starts):.0f} ms, "
        f"worst {max(starts):.0f} ms (target 100 ms)",
    )
    for analysis in ("vocab", "recognise", "summarise"):
        bench.run(bench.large, analysis)
    with Terminal(command) as terminal:
        terminal.seconds_until(first_row)
        delays = sorted(1000 * terminal.seconds_to_paint(key) for key in tour("24561"))
    bench.judge(
        delays[-1] < 16,
        f"key to paint, {len(delays)} keys: median {statistics.median(delays):.1f} ms, "
        f"worst {delays[-1]:.1f} ms (target 16 ms)",
    )


def training(bench: Bench) -> None:
    from torch_classifier import windows_per_second

    print(subprocess.run([bench.actlex, "doctor"], capture_output=True, text=True).stdout.strip())
    fresh = Path(shutil.copy(bench.small, bench.folder / "training.db"))
    options = "--model transformer --layers 2 --width 64 --encoding bpe-300 --window 100 --epochs 2"
    rows, seconds, peak = bench.measure(fresh, "recognise", *options.split())
    ours = rows[0]["windows_per_s"]
    text = bench.folder / "atoms.txt"
    write_as_text(bench.small, text)
    shared = windows_per_second(text, processes=1, threads=2)
    apart = windows_per_second(text, processes=2, threads=1)
    bench.judge(
        ours >= 9 * max(shared, apart) and peak < 300,
        f"training: actlex {ours:,} windows/s (F1 {rows[0]['f1']:.3f}, {seconds:.1f} s in all, "
        f"{peak:.0f} MB); PyTorch on two threads {shared:.0f}, {ours / shared:.1f}x; as two "
        f"processes {apart:.0f}, {ours / apart:.1f}x (targets 9x, 300 MB)",
    )


def main(arguments: list[str]) -> int:
    parts = {"merges": merges, "import": imports, "screens": screens, "training": training}
    parts |= {"embedding": embedding, "search": search, "synonyms": synonyms, "forests": forests}
    parts |= {"tuning": tuning, "summarising": summarising, "scale": scale, "gpu": gpu}
    parts |= {"encoder-tuning": encoder_tuning}
    parts |= {"sessions": many_sessions, "journeys": journeys, "subsequences": subsequences}
    parts |= {"forecasts": forecasts, "trees": trees}
    if len(arguments) < 2 or not set(arguments[2:]) <= set(parts):
        print(__doc__, file=sys.stderr)
        return 2
    processors = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        bench = Bench(arguments[0], arguments[1], Path(folder))
        for name in arguments[2:] or parts:
            os.sched_setaffinity(0, processors if name == "gpu" else processors[:2])
            parts[name](bench)
    return 0 if bench.met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
