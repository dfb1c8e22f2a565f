"""Training, embedding and tuning on a GPU, beside PyTorch on the same one."""

import shutil
import sqlite3
import statistics
from contextlib import closing
from pathlib import Path

from harness import Bench, timed, write_as_text
from meaning import MODEL, many_sessions, traces

CLASSIFIER = "--model transformer --layers 2 --width 64 --encoding bpe-300 --window 100".split()
PEER_BATCH = 1024  # texts; faster than 256 and than sentence-transformers' default of 32


def training(bench: Bench) -> None:
    """Ours counts each fold's start and its BPE. PyTorch trains one model, and is warm."""
    from torch_classifier import windows_per_second

    def recognise(*options: str) -> dict:
        fresh = Path(shutil.copy(bench.small, bench.folder / "gpu.db"))
        return bench.run(fresh, "recognise", *CLASSIFIER, *options)[0]

    together, alone = recognise("--device", "cuda"), recognise("--device", "cuda", "--threads", "1")
    cpu = recognise("--device", "cpu")
    bench.judge(
        abs(together["f1"] - cpu["f1"]) <= cpu["f1_sd"] and alone["f1"] == together["f1"],
        f"F1: {together['f1']:.3f} on the GPU, {alone['f1']:.3f} with one fold at a time, "
        f"{cpu['f1']:.3f} ± {cpu['f1_sd']:.3f} on the CPU ({cpu['windows_per_s']:,} windows/s)",
    )
    text = bench.folder / "atoms.txt"
    write_as_text(bench.small, text)
    peer = windows_per_second(text, 1, 2, "cuda")
    speed, single = together["windows_per_s"], alone["windows_per_s"]
    bench.judge(
        speed >= 20 * peer,
        f"training: eager PyTorch {peer:,.0f} windows/s; actlex {speed:,}, {speed / peer:.1f}x "
        f"(target 20x); with one fold at a time {single:,}, {single / peer:.1f}x",
    )


def embedding(bench: Bench) -> None:
    """Ours is a whole `find`, with starting the GPU and storing; the peer's model is loaded."""
    from sentence_transformers import SentenceTransformer

    workspace = many_sessions(bench)
    bench.run(workspace, "summarise", "--with", "rules")
    copy = bench.folder / "embedded.db"

    def ours() -> float:
        shutil.copy(workspace, copy)
        return timed(lambda: bench.run(copy, "find", "hotel", "--device", "cuda"))

    own = statistics.median(ours() for _ in range(3))
    with closing(sqlite3.connect(copy)) as db:
        texts = [text for (text,) in db.execute("SELECT text FROM embeddings")]
    model = SentenceTransformer(MODEL, device="cuda").half()
    model.encode(texts[: 8 * PEER_BATCH], batch_size=PEER_BATCH)
    peer = timed(lambda: model.encode(texts, batch_size=PEER_BATCH))
    bench.judge(
        peer >= 2 * own,
        f"embedding {len(texts):,} texts: actlex {own:.2f} s, sentence-transformers in fp16 "
        f"{peer:.2f} s, {peer / own:.2f}x (target 2x)",
    )


def tuning(bench: Bench) -> None:
    from peft_reference import Reference

    options = [str(bench.folder / "gpu-adapter"), "--epochs", "1", "--hold-out", "0"]
    workspace, train = bench.folder / "gpu-tuning.db", traces(bench, "train")
    bench.run(workspace, "import", str(bench.data / "web-train.jsonl"))
    ours = bench.run(workspace, "tune", *options, "--device", "cuda")[0]["tokens_per_s"]
    reference = Reference(device="cuda")
    reference.tune(train[:32], 1)  # to warm it
    peer = reference.tune(train, 1)
    bench.judge(
        ours >= 2 * peer,
        f"tuning: actlex {ours:,.0f} tokens/s, PEFT in bfloat16 {peer:,.0f}, "
        f"{ours / peer:.2f}x (target 2x)",
    )


def gpu(bench: Bench) -> None:
    import torch

    if not torch.cuda.is_available():
        print("gpu: skipped, for want of a GPU")
        return
    print(torch.cuda.get_device_name())
    # cuDNN plans attention anew for each length of batch, which more than halves the peers' speed.
    torch.backends.cuda.enable_cudnn_sdp(False)
    training(bench)
    embedding(bench)
    tuning(bench)
