#!/usr/bin/env python3
"""Writes what PyTorch and SciPy give for the tests' cases: make.py, in this folder.

It needs torch and scipy. tests/engine/reference.c and tests/unit/significance.c read the files,
and make the same weights and windows by the same formulas.
"""

import random
from collections.abc import Callable, Iterable
from pathlib import Path

import scipy
import torch
from scipy import stats
from torch import nn

SYMBOLS, CLASSES, POSITIONS, WINDOWS, HEADS, STEPS, SAMPLES = 23, 3, 40, 18, 4, 10, 24


def noise(count: int, first: int = 0) -> torch.Tensor:
    """From -0.25 to 0.25."""
    numbers = torch.arange(first + 1, first + count + 1, dtype=torch.int64)
    mixed = (numbers * 40503 % 65521) * (numbers * 25013 % 65519) % 1024
    return mixed.float() / 2048 - 0.25


def windows() -> list[torch.Tensor]:
    lengths = [1 + (w * 17) % POSITIONS for w in range(WINDOWS)]
    return [(torch.arange(n) ** 2 + 5 * w) % SYMBOLS for w, n in enumerate(lengths)]


def line(name: str, values: Iterable[float]) -> str:
    return " ".join([name, *(f"{value:.9g}" for value in values)])


def sampled(tensor: torch.Tensor) -> list[float]:
    cells = tensor.detach().flatten()
    return [cells[i * 7919 % len(cells)].item() for i in range(SAMPLES)]


def train(parameters: list[nn.Parameter], loss: Callable[[], torch.Tensor]) -> list[str]:
    """Each parameter's first gradient, and its values after some steps of AdamW."""
    optimiser = torch.optim.AdamW(parameters, 1e-3)
    lines = []
    for step in range(STEPS):
        optimiser.zero_grad()
        value = loss()
        value.backward()
        if step == 0:
            lines.append(line("loss", [value.item()]))
            lines += [line("gradient", sampled(p.grad)) for p in parameters]
        optimiser.step()
    return lines + [line("trained", sampled(p)) for p in parameters]


def start(parameters: list[nn.Parameter]) -> None:
    nn.utils.vector_to_parameters(noise(sum(p.numel() for p in parameters)), parameters)


def classifier(width: int, code_width: int) -> list[str]:
    embed = nn.Linear(code_width, width) if code_width else nn.Embedding(SYMBOLS, width)
    place = nn.Embedding(POSITIONS, width)
    layer = nn.TransformerEncoderLayer(width, HEADS, 4 * width, 0.0, batch_first=True)
    encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    head = nn.Linear(width, CLASSES)
    parameters = list(nn.ModuleList([embed, place, encoder, head]).parameters())
    start(parameters)
    codes = noise(SYMBOLS * code_width, 1000).reshape(SYMBOLS, code_width)

    def logits() -> torch.Tensor:
        means = []
        for window in windows():
            tokens = embed(codes[window] if code_width else window) + place.weight[: len(window)]
            means.append(encoder(tokens[None])[0].mean(0))
        return head(torch.stack(means))

    labels = torch.arange(WINDOWS) % CLASSES
    loss = nn.CrossEntropyLoss(label_smoothing=0.1)
    first = line("logits", logits().flatten().tolist())
    return [first, *train(parameters, lambda: loss(logits(), labels))]


def autoencoder() -> list[str]:
    sizes = [128, 64, 32, 64, 128]
    layers = [part for a, b in zip(sizes, sizes[1:]) for part in (nn.Linear(a, b), nn.ReLU())]
    net = nn.Sequential(nn.Embedding(SYMBOLS, 128), *layers, nn.Linear(128, SYMBOLS))
    parameters = list(net.parameters())
    start(parameters)
    atoms = torch.cat(windows())
    codes = line("codes", net[:5](torch.arange(SYMBOLS)).flatten().tolist())
    return [codes, *train(parameters, lambda: nn.functional.cross_entropy(net(atoms), atoms))]


def significance() -> list[str]:
    """Each case is its groups, and then the test's figures."""
    chance = random.Random(1)

    def groups(sizes: Iterable[int], apart: float, digits: int) -> list[list[float]]:
        return [
            [round(chance.gauss(apart * g, 1), digits) for _ in range(size)]
            for g, size in enumerate(sizes)
        ]

    lines = []
    for sizes, apart in [([2, 2], 2), ([5] * 7, 0.5), ([3, 9, 4], 0.2), ([60] * 4, 0.25)]:
        samples = groups(sizes, apart, 4)
        tukey = stats.tukey_hsd(*samples).pvalue
        lines += [line("group", sample) for sample in samples]
        lines.append(line("anova", [*stats.f_oneway(*samples), *tukey[0][1:]]))
    for sizes, apart, digits in [
        ([1, 1], 1, 4), ([5, 5], 1, 4), ([5, 5], 9, 4), ([8, 40], 0.5, 6), ([9, 9], 1, 4),
        ([4, 6], 1, 0), ([15, 24], -0.7, 1), ([3, 3], 0, -1),
    ]:  # fmt: skip
        samples = groups(sizes, apart, digits)
        lines += [line("group", sample) for sample in samples]
        lines.append(line("mannwhitney", stats.mannwhitneyu(*samples)))
    return lines


def write(name: str, source: str, lines: list[str]) -> None:
    text = "\n".join([f"# Written by make.py with {source}.", *lines, ""])
    (Path(__file__).parent / name).write_text(text)


if __name__ == "__main__":
    networks = [*classifier(64, 0), *classifier(16, 8), *autoencoder()]
    write("networks.txt", f"PyTorch {torch.__version__}", networks)
    write("significance.txt", f"SciPy {scipy.__version__}", significance())
