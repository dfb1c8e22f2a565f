"""The sentence encoder, search, goals and synonyms, on the web traces."""

import json
import random
import shlex
import shutil
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from harness import ROUNDS, Bench, timed

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MANY = 100_000


def traces(bench: Bench, split: str) -> list[dict]:
    with (bench.data / f"web-{split}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def web(bench: Bench, name: str, splits: tuple[str, ...] = ("train", "test")) -> Path:
    """A new workspace, summarised but not embedded."""
    workspace = bench.folder / f"{name}.db"
    for split in splits:
        bench.run(workspace, "import", str(bench.data / f"web-{split}.jsonl"))
    bench.run(workspace, "summarise", "--with", "rules")
    bench.run(workspace, "models", "fetch", MODEL)
    return workspace


def onnx_encoder(file: str) -> Callable[[list[str]], object]:
    """Batches of 32 texts of like length, as sentence-transformers makes them."""
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", file), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.enable_padding()

    def encode(texts: list[str]) -> object:
        ordered, means = sorted(texts, key=len), []
        for first in range(0, len(ordered), 32):
            ids = np.array([one.ids for one in tokenizer.encode_batch(ordered[first : first + 32])])
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            means.append(np.einsum("btw,bt->bw", session.run(None, inputs)[0], mask))
        return means

    return encode


def embedding(bench: Bench) -> None:
    """Ours is a whole first `find`, with loading and storing; the peers' models are loaded."""
    import numpy as np
    from peft import PeftModel
    from sentence_transformers import SentenceTransformer

    bare, copy = web(bench, "bare"), bench.folder / "copy.db"

    def ours() -> float:
        shutil.copy(bare, copy)
        return timed(lambda: bench.run(copy, "find", "hotel"))

    ours()
    with closing(sqlite3.connect(copy)) as db:
        stored = dict(db.execute("SELECT text, vector FROM embeddings"))
    texts, model, onnx = list(stored), SentenceTransformer(MODEL), onnx_encoder("onnx/model_quantized.onnx")
    PeftModel.from_pretrained(model[0].auto_model, Path(__file__).parents[2] / "adapters/search").merge_and_unload()
    vectors = np.array([np.frombuffer(vector, np.int16) for vector in stored.values()], float)
    cosines = (vectors * model.encode(texts)).sum(axis=1) / np.linalg.norm(vectors, axis=1)
    rounds = [
        (ours(), timed(lambda: model.encode(texts)), timed(lambda: onnx(texts))) for _ in range(3)
    ]
    own, torch, runtime = map(statistics.median, zip(*rounds))
    again = statistics.median(timed(lambda: bench.run(copy, "find", "hotel")) for _ in range(3))
    bench.judge(
        runtime >= 3 * own and cosines.min() >= 0.999,
        f"embedding {len(texts):,} texts: actlex {own:.2f} s, and {again:.2f} s once they are stored; "
        f"sentence-transformers {torch:.2f} s, "
        f"{torch / own:.2f}x; ONNX Runtime int8 {runtime:.2f} s, {runtime / own:.2f}x (target 3x); "
        f"cosine with the first: mean {cosines.mean():.5f}, least {cosines.min():.5f} (target 0.999)",
    )


def many_sessions(bench: Bench) -> Path:
    """Simulated: each joins the start of one trace to the end of another."""
    real, draw, made = traces(bench, "train"), random.Random(1), {}
    while len(made) < MANY:
        one, other = draw.sample(real, 2)
        half, rest = len(one["action_reprs"]) // 2 + 1, len(other["action_reprs"]) // 2
        steps = one["action_reprs"][:half] + other["action_reprs"][rest:]
        made[tuple(steps)] = one | {"action_reprs": steps, "annotation_id": f"s{len(made)}"}
    log, workspace = bench.folder / "many.jsonl", bench.folder / "many.db"
    records = (record | {"annotation_id": f"s{i}"} for i, record in enumerate(made.values()))
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    bench.run(workspace, "import", str(log))
    return workspace


def search(bench: Bench) -> None:
    queries = [trace["confirmed_task"] for trace in traces(bench, "test")]
    small = web(bench, "small-web")
    bench.run(small, "find", "hotel")
    colds = [timed(lambda: bench.run(small, "find", query)) for query in queries[: 4 * ROUNDS]]
    bench.judge(
        max(colds) < 0.3,
        f"cold find, 1,009 traces: median {statistics.median(colds):.3f} s, "
        f"worst {max(colds):.3f} s (target 0.3 s)",
    )
    large = many_sessions(bench)
    bench.run(large, "find", "hotel")
    with closing(sqlite3.connect(large)) as db:
        (vectors,) = db.execute("SELECT count(*) FROM embeddings").fetchone()
    command = [bench.actlex, "-w", str(large), "--json", "repl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as repl:

        def ask(query: str) -> float:
            assert repl.stdin and repl.stdout
            start = time.perf_counter()
            print("find --", shlex.quote(" ".join(query.split())), file=repl.stdin, flush=True)
            assert json.loads(repl.stdout.readline())
            return 1000 * (time.perf_counter() - start)

        warming = ask("hotel") + ask("flight")
        delays = sorted(map(ask, queries))
    bench.judge(
        statistics.median(delays) < 20,
        f"warm find, {MANY:,} summaries ({vectors:,} vectors), {len(delays)} new queries: median "
        f"{statistics.median(delays):.1f} ms, 95% {delays[len(delays) * 95 // 100]:.1f} ms "
        f"(target 20 ms); the first two took {warming / 1000:.1f} s",
    )


def synonyms(bench: Bench) -> None:
    large = many_sessions(bench)
    bench.run(large, "goals", "--threshold", "0.3")  # embeds the routes
    for command in (["goals"], ["synonyms", "--spans", "sessions"]):
        _, seconds, peak = bench.measure(large, *command)
        bench.judge(
            seconds < 60,
            f"{command[0]}, {MANY:,} embedded sessions: {seconds:.0f} s, {peak:.0f} MB (target 60 s)",
        )
    whole = web(bench, "windows")
    _, first, peak = bench.measure(whole, "synonyms", "--windows", "all")
    _, again, _ = bench.measure(whole, "synonyms", "--windows", "all")
    bench.judge(
        peak < 1000,
        f"synonyms --windows all: {first:.0f} s, then {again:.1f} s; {peak:.0f} MB (target 1 GB)",
    )
