"""Contrastive tuning of the sentence encoder, beside PyTorch with PEFT."""

import json
import re
import time

from harness import Bench
from meaning import MODEL, web

SESSIONS, BATCH, SORTED_BY = 320, 64, 16
STEP = re.compile(r"\[.*?\](.*)-> \w+:?(.*)", re.S)


def peft_tokens_per_second(traces: list[dict]) -> float:
    """The same rank, batch and loss. Texts of like length are run together, to spare padding,
    and padding is not counted."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    lora = LoraConfig(r=16, lora_alpha=32, target_modules=["query", "key", "value", "dense"])
    base = AutoModel.from_pretrained(MODEL, attention_probs_dropout_prob=0, add_pooling_layer=False)
    model = get_peft_model(base, lora).train()
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], 1e-3)
    tokens = 0

    def embed(texts: list[str]) -> torch.Tensor:
        nonlocal tokens
        ids = tokenizer(texts, truncation=True, max_length=256).input_ids
        order = torch.tensor([len(one) for one in ids]).argsort()
        means = []
        for part in order.split(SORTED_BY):
            padded = tokenizer.pad({"input_ids": [ids[i] for i in part]}, return_tensors="pt")
            tokens += int(padded.attention_mask.sum())
            states = model(**padded).last_hidden_state
            means.append(torch.einsum("btw,bt->bw", states, padded.attention_mask.float()))
        return torch.nn.functional.normalize(torch.cat(means)[order.argsort()])

    def route(trace: dict) -> str:
        steps = (" ".join(STEP.match(step).groups()).strip() for step in trace["action_reprs"])
        return f"{trace['website']}: " + "; ".join(steps)

    started, own = time.perf_counter(), torch.arange(BATCH)
    for first in range(0, len(traces), BATCH):
        batch = traces[first : first + BATCH]
        routes = embed([route(trace) for trace in batch])
        logits = 20 * routes @ embed([trace["confirmed_task"] for trace in batch]).T
        sum(torch.nn.functional.cross_entropy(side, own) for side in (logits, logits.T)).backward()
        optimiser.step()
        optimiser.zero_grad()
    return tokens / (time.perf_counter() - started)


def encoder_tuning(bench: Bench) -> None:
    workspace = web(bench, "encoder-tuning", ("train",))
    with (bench.data / "web-train.jsonl").open(encoding="utf-8") as lines:
        traces = [json.loads(line) for line in lines][:SESSIONS]
    words = ["tune", str(bench.folder / "encoder"), "--for", "search", "--base", MODEL]
    words += ["--epochs", "1", "--hold-out", "0", "--where", f"id <= {SESSIONS}"]
    rows, _, megabytes = bench.measure(workspace, *words)
    ours, theirs = rows[0]["tokens_per_s"], peft_tokens_per_second(traces)
    bench.judge(
        ours >= 2 * theirs,
        f"tuning the encoder: {ours:.0f} tokens/s in {megabytes:.0f} MB, "
        f"PEFT {theirs:.0f}, ratio {ours / theirs:.1f}",
    )
