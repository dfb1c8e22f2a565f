"""Training, embedding and tuning on a GPU, beside PyTorch on the same one."""

import shutil
import sqlite3
import statistics
from contextlib import closing
from pathlib import Path

from harness import Bench, timed, write_as_text
from meaning import MODEL, many_sessions, traces, web

CLASSIFIER = "--model transformer --layers 2 --width 64 --encoding bpe-300 --window 100".split()


def training(bench: Bench, device: str) -> None:
    from torch_classifier import windows_per_second

    def recognise(where: str) -> dict:
        fresh = Path(shutil.copy(bench.small, bench.folder / "gpu.db"))
        return bench.run(fresh, "recognise", *CLASSIFIER, "--device", where)[0]

    ours, cpu = recognise(device), recognise("cpu")
    bench.judge(
        abs(ours["f1"] - cpu["f1"]) <= cpu["f1_sd"],
        f"F1: {ours['f1']:.3f} on {device}, {cpu['f1']:.3f} ± {cpu['f1_sd']:.3f} on the CPU",
    )
    text = bench.folder / "atoms.txt"
    write_as_text(bench.small, text)
    speed, peer = ours["windows_per_s"], windows_per_second(text, 1, 2, device)
    bench.judge(
        speed >= 5 * peer,
        f"training on {device}: actlex {speed:,} windows/s, eager PyTorch {peer:.0f}, "
        f"{speed / peer:.1f}x (target 5x)",
    )


def embedding(bench: Bench, device: str, workspace: Path) -> None:
    """Ours is a whole `find`, with starting the GPU and storing; the peer's model is loaded."""
    from sentence_transformers import SentenceTransformer

    bench.run(workspace, "find", "hotel", "--device", device)

    def ours() -> float:
        with closing(sqlite3.connect(workspace)) as db, db:
            db.execute("DELETE FROM embeddings")
        return timed(lambda: bench.run(workspace, "find", "hotel", "--device", device))

    with closing(sqlite3.connect(workspace)) as db:
        texts = [text for (text,) in db.execute("SELECT text FROM embeddings")]
    model = SentenceTransformer(MODEL, device=device)
    rounds = [(ours(), timed(lambda: model.encode(texts))) for _ in range(3)]
    own, peer = map(statistics.median, zip(*rounds))
    bench.judge(
        peer >= own,
        f"embedding {len(texts):,} texts on {device}: actlex {own:.2f} s, sentence-transformers "
        f"{peer:.2f} s, {peer / own:.2f}x (target 1x)",
    )


def tuning(bench: Bench, device: str, count: int) -> None:
    from peft_reference import Reference

    options = [str(bench.folder / "gpu-adapter"), "--epochs", "1", "--hold-out", "0"]
    options += ["--device", device, "--where", f"id <= {count}"]
    ours = bench.run(web(bench, "gpu-tuning", ("train",)), "tune", *options)[0]["tokens_per_s"]
    peer = Reference(device=device).tune(traces(bench, "train")[:count], 1)
    bench.judge(
        ours >= peer,
        f"tuning on {device}: actlex {ours:.0f} tokens/s, PEFT {peer:.0f}, {ours / peer:.2f}x (target 1x)",
    )


def gpu(bench: Bench) -> None:
    import torch

    if not torch.cuda.is_available():
        print("gpu: skipped, for want of a GPU")
        return
    print(torch.cuda.get_device_name())
    training(bench, "cuda")
    embedding(bench, "cuda", many_sessions(bench))
    tuning(bench, "cuda", len(traces(bench, "train")))
