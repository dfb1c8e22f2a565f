#!/usr/bin/env python3
"""`tune` and `summarise --greedy` in PyTorch and PEFT: peft_reference.py DATA-FOLDER [MODEL RANK RATE]

It trains on the web traces with every tenth held out, and prints the mean cosine of its summaries with
the stated intentions, on those and on the test traces."""

import json
import math
import random
import re
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

DEFAULT = "google/flan-t5-base"
STEP = re.compile(r"\[(.*?)\](.*)-> (CLICK|TYPE|SELECT|HOVER|ENTER)(?::(.*))?", re.S)
BATCH, EPOCHS, LAMBDA = 8, 2, 2.0
AT_ONCE = 4  # examples of like length; more would be mostly padding


class Example(NamedTuple):
    prompt: list[int]
    answer: list[int]
    emphases: list[float]


def steps(trace: dict) -> Iterator[list[str]]:
    """Role, label, operation and value."""
    for text in trace["action_reprs"]:
        if found := STEP.fullmatch(text.strip()):
            yield [" ".join((part or "").split()) for part in found.groups()]


def prompt(trace: dict, feed: str) -> str:
    lines = [f"Site: {trace['website']}, {trace['domain']}, {trace['subdomain']}"]
    for role, label, operation, value in steps(trace):
        unusual = operation.lower() if operation in ("HOVER", "ENTER") else ""
        if label or value:
            lines.append(" ".join(filter(None, [unusual, role, label, value and f"= {value}"])))
    return feed.join([*lines, "What was the user's task?"])


class Reference:
    def __init__(self, name: str = DEFAULT, rank: int = 4, device: str = "cpu") -> None:
        """On a GPU it is in bfloat16, and takes a batch whole."""
        self.device, self.at_once = device, AT_ONCE if device == "cpu" else BATCH
        torch.manual_seed(1)
        self.is_t5 = AutoConfig.from_pretrained(name).is_encoder_decoder
        self.feed = "; " if self.is_t5 else "\n"
        self.tokenizer = AutoTokenizer.from_pretrained(name, padding_side="right" if self.is_t5 else "left")
        kind = AutoModelForSeq2SeqLM if self.is_t5 else AutoModelForCausalLM
        self.base = kind.from_pretrained(name, dtype=torch.float32 if device == "cpu" else torch.bfloat16).to(device)
        config = LoraConfig(r=rank, lora_alpha=16, target_modules="all-linear")
        self.model = get_peft_model(self.base, config).eval()

    def padded(self, rows: list[list[int]]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True).to(self.device)

    def example(self, trace: dict) -> Example:
        encode = partial(self.tokenizer.encode, add_special_tokens=False)
        answer = encode(" " + " ".join(trace["confirmed_task"].split())) + [self.tokenizer.eos_token_id]
        details = {i for step in steps(trace) for text in step[1::2] if text for i in encode(f" {text}")}
        asked = self.tokenizer.encode(prompt(trace, self.feed))
        return Example(asked, answer, [LAMBDA if i in details else 1 for i in answer])

    def loss(self, examples: list[Example]) -> torch.Tensor:
        """Summed. A decoder alone makes logits only where there is a target."""
        if self.is_t5:
            ids = self.padded([one.prompt for one in examples])
            opened = self.padded([[0, *one.answer[:-1]] for one in examples])
            made = self.base(ids, attention_mask=ids > 0, decoder_input_ids=opened, use_cache=False).logits
            logits = torch.cat([made[i, : len(one.answer)] for i, one in enumerate(examples)])
        else:
            ids = self.padded([one.prompt + one.answer[:-1] for one in examples])
            states = self.base.model(ids, use_cache=False).last_hidden_state
            picked = [states[i, len(one.prompt) - 1 :][: len(one.answer)] for i, one in enumerate(examples)]
            logits = self.base.lm_head(torch.cat(picked))
        labels = torch.tensor([i for one in examples for i in one.answer], device=self.device)
        losses = torch.nn.functional.cross_entropy(logits.float(), labels, reduction="none")
        return losses @ torch.tensor([float(x) for one in examples for x in one.emphases], device=self.device)

    def tune(self, traces: list[dict], epochs: int, rate: float = 2e-3) -> float:
        """Returns tokens a second."""
        examples, draw = [self.example(trace) for trace in traces], random.Random(1)
        trained = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        adam = torch.optim.Adam(trained, betas=(0.9, 0.95), fused=True)
        batches = math.ceil(len(examples) / BATCH)
        total, start = epochs * batches, time.perf_counter()
        for step in range(total):
            if step % batches == 0:
                draw.shuffle(examples)
            batch = sorted(examples[step % batches * BATCH :][:BATCH], key=lambda one: len(one.prompt))
            rising, falling = min(1, (step + 1) / (total // 20 + 1)), math.cos(math.pi * step / total)
            adam.param_groups[0]["lr"] = rate * rising * (1 + falling) / 2
            for first in range(0, len(batch), self.at_once):
                (self.loss(batch[first : first + self.at_once]) / sum(len(one.answer) for one in batch)).backward()
            adam.step()
            adam.zero_grad()
        trained[0].sum().item()  # waits for the device
        tokens = epochs * sum(len(one.prompt) + len(one.answer) for one in examples)
        return tokens / (time.perf_counter() - start)

    def summarise(self, traces: list[dict], at_once: int = 16, **sampling: object) -> list[str]:
        """In batches of like length."""
        prompts, written = sorted({prompt(trace, self.feed) for trace in traces}, key=len), {}
        for first in range(0, len(prompts), at_once):
            batch = prompts[first : first + at_once]
            inputs = self.tokenizer(batch, return_tensors="pt", padding=True)
            ids = self.model.generate(**inputs, max_new_tokens=64, **sampling)
            first_new = 0 if self.is_t5 else inputs.input_ids.shape[1]
            texts = self.tokenizer.batch_decode(ids[:, first_new:], skip_special_tokens=True)
            written |= zip(batch, texts[:: len(texts) // len(batch)])
        return [written[prompt(trace, self.feed)].strip() for trace in traces]


def main(data: str, name: str = DEFAULT, rank: str = "4", rate: str = "0.002") -> None:
    from sentence_transformers import SentenceTransformer

    train, test = (
        [json.loads(line) for line in (Path(data) / f"web-{split}.jsonl").open(encoding="utf-8")]
        for split in ("train", "test")
    )
    reference = Reference(name, int(rank))
    speed = reference.tune([trace for i, trace in enumerate(train) if i % 10 != 9], EPOCHS, float(rate))
    print(f"{speed:.0f} tokens/s")
    encode = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode
    for split, traces in (("held out", train[9::10]), ("test", test)):
        stated = encode([trace["confirmed_task"] for trace in traces])
        print(f"{split}: cosine {(encode(reference.summarise(traces)) * stated).sum(1).mean():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
