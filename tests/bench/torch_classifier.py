"""The peer of `recognise --model transformer`: the same classifier in eager PyTorch."""

import multiprocessing
import random
import time
from pathlib import Path

WINDOW, MERGES, WIDTH, BATCH = 100, 300, 64, 64
WARMING_STEPS, TIMED_STEPS = 5, 100


def encoded_windows(text: Path) -> list[list[int]]:
    """`text` has a line a session and a character an atom. Token 0 is kept for padding."""
    from tokenizers import Tokenizer, models, trainers

    sessions = text.read_text(encoding="utf-8").splitlines()
    size = 1 + len(set().union(*sessions)) + MERGES
    tokenizer = Tokenizer(models.BPE())
    tokenizer.train_from_iterator(
        sessions, trainers.BpeTrainer(vocab_size=size, special_tokens=["_"], show_progress=False)
    )
    cut = [s[end - WINDOW : end] for s in sessions for end in range(WINDOW, len(s), WINDOW)]
    return [encoding.ids for encoding in tokenizer.encode_batch(cut)]


def train(windows: list[list[int]], threads: int, device: str) -> float:
    """Windows a second. The labels are arbitrary, since they do not change the work."""
    import torch
    from torch import nn

    torch.set_num_threads(threads)
    symbols = nn.Embedding(1 + max(map(max, windows)), WIDTH)
    positions = nn.Embedding(WINDOW, WIDTH)
    body = nn.TransformerEncoder(
        nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0.5, batch_first=True),
        num_layers=2,
        enable_nested_tensor=False,
    )
    last = nn.Linear(WIDTH, 2)
    adamw = torch.optim.AdamW(nn.ModuleList([symbols, positions, body, last]).to(device).parameters())
    loss = nn.CrossEntropyLoss(label_smoothing=0.1)
    draw = random.Random(1)
    batches = [
        nn.utils.rnn.pad_sequence([torch.tensor(w) for w in draw.sample(windows, BATCH)], True)
        for _ in range(WARMING_STEPS + TIMED_STEPS)
    ]
    start = 0.0
    for step, tokens in enumerate(batches):
        if step == WARMING_STEPS:
            last.bias.sum().item()  # waits for the device
            start = time.perf_counter()
        tokens = tokens.to(device, non_blocking=True)
        padding = tokens == 0
        states = symbols(tokens) + positions(torch.arange(tokens.size(1), device=device))
        states = body(states, src_key_padding_mask=padding).masked_fill(padding[..., None], 0)
        means = states.sum(dim=1) / (~padding).sum(dim=1, keepdim=True)
        loss(last(means), tokens[:, 0] % 2).backward()
        adamw.step()
        adamw.zero_grad()
    last.bias.sum().item()
    return TIMED_STEPS * BATCH / (time.perf_counter() - start)


def windows_per_second(text: Path, processes: int, threads: int, device: str = "cpu") -> float:
    """Of all the processes together, as when each trains a fold of its own."""
    windows = encoded_windows(text)
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        return sum(pool.starmap(train, [(windows, threads, device)] * processes))
