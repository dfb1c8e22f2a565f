#!/usr/bin/env python3
"""Gives the tiny encoders of encoders.py a random LoRA adapter, saved by PEFT, and writes what
PyTorch finds for one contrastive batch: the first embedding, the loss and its gradient."""

import json
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModel

HERE = Path(__file__).parent
DOCUMENTS, QUERIES, GROUPS = 36, 12, 14  # more tokens than one slice takes
# Each encoder layer's dense layers. Those that actlex fuses share the matrix A.
DENSE_LAYERS = {
    "tiny-bert": "query+key+value attention.output.dense intermediate.dense output.dense",
    "tiny-distilbert": "q_lin+k_lin+v_lin out_lin lin1 lin2",
    "tiny-mpnet": "q+k+v o intermediate.dense output.dense",
}


def info_nce(logits: torch.Tensor, positive: torch.Tensor) -> torch.Tensor:
    usable = positive.any(1)
    chosen = logits[usable].log_softmax(1).masked_fill(~positive[usable], 0)
    return -(chosen.sum(1) / positive[usable].sum(1)).mean()


def contrastive_loss(vectors: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
    cosines, same = vectors @ vectors.T, groups[:, None] == groups
    across, same_across = 15 * cosines[DOCUMENTS:, :DOCUMENTS], same[DOCUMENTS:, :DOCUMENTS]
    itself = torch.eye(DOCUMENTS, dtype=torch.bool)
    among = (12 * cosines[:DOCUMENTS, :DOCUMENTS]).masked_fill(itself, -1e9)
    both_ways = info_nce(across, same_across) + info_nce(across.T, same_across.T)
    return both_ways / 2 + info_nce(among, same[:DOCUMENTS, :DOCUMENTS] & ~itself)


def describe(name: str, dense_layers: list[list[str]]) -> None:
    torch.manual_seed(2)
    base = AutoModel.from_pretrained(HERE / name, dtype=torch.float32)
    targets = [target for fused in dense_layers for target in fused]
    model = get_peft_model(base, LoraConfig(r=2, lora_alpha=3, target_modules=targets)).eval()
    adapted = iter(module for module in model.modules() if hasattr(module, "lora_A"))
    layers = dense_layers * base.config.num_hidden_layers
    modules = [[next(adapted) for _ in fused] for fused in layers]
    for fused in modules:
        for module in fused:
            module.lora_A.default.weight.data = fused[0].lora_A.default.weight.data.clone()
            module.lora_B.default.weight.data.normal_(std=0.1)
    folder = HERE / f"{name}-adapter"
    model.save_pretrained(folder)
    (folder / "README.md").unlink()
    config = json.loads((folder / "adapter_config.json").read_text())
    config |= {"base_model_name_or_path": name, "target_modules": targets}
    (folder / "adapter_config.json").write_text(json.dumps(config) + "\n")

    texts = [torch.randint(5, 60, (2 + 7 * i % 45,)) for i in range(DOCUMENTS + QUERIES)]
    groups = torch.randint(GROUPS, (len(texts),))
    states = [model(input_ids=ids[None]).last_hidden_state[0] for ids in texts]
    pooled = torch.stack([s[0] if name == "tiny-distilbert" else s.mean(0) for s in states])
    loss = contrastive_loss(torch.nn.functional.normalize(pooled), groups)
    loss.backward()
    gradient = []
    for fused in modules:
        gradient += sum(module.lora_A.default.weight.grad for module in fused).flatten().tolist()
        b = torch.cat([module.lora_B.default.weight.grad for module in fused])
        gradient += b.T.flatten().tolist()
    with (HERE / f"{name}-adapter.txt").open("w") as out:
        print("# Made by encoder_tuning.py.", file=out)
        print("ids", *torch.cat(texts).tolist(), file=out)
        print("starts", 0, *torch.tensor([len(ids) for ids in texts]).cumsum(0).tolist(), file=out)
        print("groups", *groups.tolist(), file=out)
        print("embedding", *(f"{cell:.5f}" for cell in pooled[0].tolist()), file=out)
        print("loss", f"{loss.item():.5f}", file=out)
        print("gradient", *(f"{cell:.5g}" for cell in gradient), file=out)


if __name__ == "__main__":
    for model_name, names in DENSE_LAYERS.items():
        describe(model_name, [fused.split("+") for fused in names.split()])
