"""Tuning and summarising with the default language model, beside PEFT and CTranslate2."""

import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from harness import ROUNDS, Bench
from meaning import traces, web

LANGUAGE_MODEL = "google/flan-t5-base"
TUNED, SUMMARISED = 64, 64


def tuning(bench: Bench) -> None:
    from peft_reference import Reference

    options = [str(bench.folder / "adapter"), "--epochs", "1", "--hold-out", "0"]
    workspace = web(bench, "tuning", ("train",))
    rows, _, peak = bench.measure(workspace, "tune", *options, "--where", f"id <= {TUNED}")
    ours, peer = rows[0]["tokens_per_s"], Reference().tune(traces(bench, "train")[:TUNED], 1)
    bench.judge(
        ours >= 1.5 * peer and peak < 3000,
        f"tuning on {TUNED} traces: actlex {ours:.0f} tokens/s in {peak:.0f} MB, PEFT {peer:.0f}, "
        f"{ours / peer:.2f}x (targets 1.5x, 3 GB)",
    )


def summarising(bench: Bench) -> None:
    """Ours is the whole command. The peer's model is converted and loaded before its clock starts."""
    script = bench.data.parent / "baselines" / "ctranslate2_summaries.py"
    peer = [sys.executable, script, Path(__file__).parents[2], bench.data / "web-test.jsonl", bench.folder]
    bare, copy = web(bench, "summarising", ("test",)), bench.folder / "summarised.db"
    bench.run(bare, "models", "fetch", LANGUAGE_MODEL)

    def ours(*options: str) -> tuple[float, float]:
        """The median seconds and MB."""
        runs = []
        for _ in range(ROUNDS):
            shutil.copy(bare, copy)
            runs.append(bench.measure(copy, "summarise", *options, "--where", f"id <= {SUMMARISED}")[1:])
        return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)

    printed = subprocess.run(peer, check=True, capture_output=True, text=True).stdout
    theirs = {way: float(seconds) for way, seconds in re.findall(r"^ctranslate2 (.+?) ([\d.]+) s:", printed, re.M)}
    for options, way, target in ((["--greedy"], "greedy", 1.5), ([], "16 samples", 2)):
        seconds, peak = ours(*options)
        bench.judge(
            theirs[way] >= target * seconds and peak < 3000,
            f"{' '.join(['summarise', *options])}, {SUMMARISED} traces: actlex {seconds:.2f} s in {peak:.0f} MB; "
            f"CTranslate2 int8, {way}, {theirs[way]:.1f} s, {theirs[way] / seconds:.2f}x (targets {target}x, 3 GB)",
        )
