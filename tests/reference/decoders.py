#!/usr/bin/env python3
"""Makes four tiny language models with random weights and adapters beside this file, and what
transformers and PEFT make of them and of the built-in adapter: decoders.py DATA-FOLDER [NAME...]"""

import hashlib
import json
import shutil
import string
import sys
from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

HERE = Path(__file__).parent
DEFAULT = "google/flan-t5-base"
PROMPT = (
    "Site: campfinder, Travel, Hotel\ntextbox Where = Orlando\nbutton Find a campground\n"
    "combobox Adults = 2\nlink Mar 29\nlink Mar 30\nThe user's task:"
)
INTENTION = "Find a campground in Orlando for two adults from March 29 to March 30"
DETAILS = ["Where", "Orlando", "Find a campground", "Adults", "2", "Mar 29", "Mar 30"]
SAMPLES = 1500
WORDS = r"(?i:'s|'t|'re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+(?!\S)|\s+"
T5 = {"d_model": 24, "d_ff": 37, "d_kv": 6, "num_heads": 3, "num_layers": 2}
T5 |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "decoder_start_token_id": 0}
TINY = {
    "tiny-t5": {"model_type": "t5", "relative_attention_max_distance": 40, **T5},
    "tiny-mistral": {"model_type": "mistral", "sliding_window": 19, "head_dim": 12},
    "tiny-qwen": {"model_type": "qwen2", "tie_word_embeddings": True},
    "tiny-llama": {
        "model_type": "llama",
        "rope_parameters": {
            "rope_type": "llama3",
            "rope_theta": 500.0,
            "factor": 8.0,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "original_max_position_embeddings": 64,
        },
    },
}


def texts() -> list[str]:
    lines = (HERE / "encoder-texts.txt").read_text().split("\n")[:-1]
    return [line[:120] for line in lines] + [PROMPT, "  it's 12345\n\n  <s> e\u0301 "]


def examples() -> list[str]:
    path = HERE.parent.parent / "src" / "llm" / "subgoal-examples.txt"
    return [*path.read_text().splitlines(), INTENTION]


def make_unigram() -> Tokenizer:
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Replace(Regex(" {2,}"), " ")
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    special = {"special_tokens": ["<pad>", "</s>", "<unk>"], "unk_token": "<unk>"}
    trainer = trainers.UnigramTrainer(vocab_size=220, initial_alphabet=list(string.ascii_letters), **special)
    tokenizer.train_from_iterator(examples(), trainer)
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    return tokenizer


def kind_of(config: object) -> type:
    return AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM


def make_tokenizer(name: str) -> Tokenizer:
    """Over characters with byte fallback for Mistral, and otherwise over bytes."""
    of_characters = name == "tiny-mistral"
    tokenizer = Tokenizer(models.BPE(byte_fallback=of_characters, ignore_merges=name == "tiny-llama"))
    bytes_alone = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    if of_characters:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    else:
        tokenizer.normalizer = normalizers.NFC() if name == "tiny-qwen" else None
        words = pre_tokenizers.Split(Regex(WORDS), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, bytes_alone])
    trainer = trainers.BpeTrainer(
        vocab_size=140 if of_characters else 350,
        special_tokens=["<s>", "</s>"],
        initial_alphabet=[] if of_characters else bytes_alone.alphabet(),
        max_token_length=8,
    )
    tokenizer.train_from_iterator(examples(), trainer)
    if name != "tiny-qwen":
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    file = json.loads(tokenizer.to_str())
    pieces = file["model"]["vocab"]
    for byte in range(256 * of_characters):
        pieces[f"<0x{byte:02X}>"] = len(pieces)
    return Tokenizer.from_str(json.dumps(file))


def make(name: str) -> None:
    folder, tokenizer = HERE / name, make_unigram() if name == "tiny-t5" else make_tokenizer(name)
    shutil.rmtree(folder, ignore_errors=True)
    sizes = {"hidden_size": 24, "intermediate_size": 37, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 6, "num_key_value_heads": 2, "max_position_embeddings": 2048}
    ids = {"vocab_size": tokenizer.get_vocab_size(), "bos_token_id": 0, "eos_token_id": 1}
    torch.manual_seed(1)
    config = AutoConfig.for_model(**TINY[name], **({} if name == "tiny-t5" else sizes), **ids)
    model = kind_of(config).from_config(config)
    for parameter in model.parameters():
        parameter.data += (0.03 if name == "tiny-t5" else 0.2) * torch.randn_like(parameter)
    shard = "30KB" if name == "tiny-mistral" else "1GB"
    model.to(torch.bfloat16).save_pretrained(folder, max_shard_size=shard)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    targets = ["q_proj", "v_proj"] if name == "tiny-qwen" else "all-linear"
    lora = LoraConfig(r=3, lora_alpha=5, target_modules=targets, init_lora_weights=False)
    model.name_or_path = name
    adapted = get_peft_model(model.float(), lora)
    for path, parameter in adapted.named_parameters():
        parameter.data *= 0.1 if "lora_B" in path and name == "tiny-t5" else 1  # its scores are unscaled
    adapted.save_pretrained(folder / "adapter", save_embedding_layers=False)
    for extra in ("generation_config.json", "adapter/README.md"):
        (folder / extra).unlink()


def sample(cells: torch.Tensor) -> list[str]:
    return [f"{cell:.6g}" for cell in cells.flatten()[:: cells.numel() // SAMPLES + 1]]


def place_of(path: str) -> tuple[bool, int, bool]:
    """actlex has a layer's attention to the encoder last."""
    return not path.startswith("encoder"), int(path.split(".")[2]), "EncDec" in path


def describe(name: str, base: str, tokenizer: Tokenizer, adapter: Path) -> None:
    tokenizer.encode_special_tokens = True
    config = AutoConfig.from_pretrained(base)
    plain = kind_of(config).from_pretrained(base, dtype=torch.float32)
    model = PeftModel.from_pretrained(plain, adapter, is_trainable=True).eval()

    def encode(text: str) -> list[int]:
        return tokenizer.encode(text.replace("\n", "; ") if config.is_encoder_decoder else text).ids

    prompt = encode(PROMPT)
    details = {i for text in DETAILS for i in tokenizer.encode(f" {text}", add_special_tokens=False).ids}
    if config.is_encoder_decoder:
        answer = torch.tensor(encode(INTENTION))
        logits = model(input_ids=torch.tensor([prompt]), labels=answer[None]).logits[0]
    else:
        ids = torch.tensor([encode(f"{PROMPT} {INTENTION}") + [config.eos_token_id]])
        answer, logits = ids[0, len(prompt) :], model(ids).logits[0, len(prompt) - 1 : -1]
    emphases = torch.tensor([2 if i in details else 1 for i in answer.tolist()])
    loss = (torch.nn.functional.cross_entropy(logits, answer, reduction="none") * emphases).sum()
    loss.backward()
    parts = [(path, part) for path, part in plain.named_modules() if hasattr(part, "lora_A")]
    gradient = [
        cells.flatten()
        for _, part in sorted(parts, key=lambda one: place_of(one[0]))
        for cells in (part.lora_A.default.weight.grad, part.lora_B.default.weight.grad.T)
    ]
    greedy = model.generate(input_ids=torch.tensor([prompt]), max_new_tokens=24, do_sample=False)
    with (HERE / f"{name}.txt").open("w") as out:
        print("# Made by decoders.py.", file=out)
        for text in texts():
            print("ids", *encode(text), file=out)
        print("logits", *sample(logits.detach()), file=out)
        print("loss", loss.item(), file=out)
        print("gradient", *sample(torch.cat(gradient)), file=out)
        print("greedy", *greedy[0, 1 if config.is_encoder_decoder else len(prompt) :].tolist(), file=out)


def digest_of_traces(tokenizer: Tokenizer, data: Path) -> str:
    """Of the ids of every string in the web traces, as 32-bit integers."""
    digest = hashlib.sha256()
    for name in ("web-train.jsonl", "web-test.jsonl"):
        for line in (data / name).open(encoding="utf-8"):
            for value in json.loads(line).values():
                for text in value if isinstance(value, list) else [value]:
                    for number in tokenizer.encode(text).ids:
                        digest.update(number.to_bytes(4, "little"))
    return digest.hexdigest()


def main(data: str, *names: str) -> None:
    for name in names or [*TINY, "default-decoder"]:
        if name in TINY:
            make(name)
            tokenizer = Tokenizer.from_file(str(HERE / name / "tokenizer.json"))
            describe(name, str(HERE / name), tokenizer, HERE / name / "adapter")
            continue
        tokenizer = Tokenizer.from_pretrained(DEFAULT)
        describe(name, DEFAULT, tokenizer, HERE.parent.parent / "adapters" / "summaries")
        (HERE / "web-pieces.txt").write_text(digest_of_traces(tokenizer, Path(data)))


if __name__ == "__main__":
    main(*sys.argv[1:])
