#!/usr/bin/env python3
"""Makes the folders in chats/, each with a tiny tokenizer and a chat template in the manner of one
family, and chats.txt, with the ids that transformers gives a conversation in each."""

import json
import shutil
from pathlib import Path

from tokenizers import Tokenizer, normalizers
from transformers import PreTrainedTokenizerFast

HERE = Path(__file__).parent
MESSAGE = 'Site: shop\nSearch = "tent"\nWhat was the task?'
EACH = "{%- for m in messages %}BODY{%- endfor %}"
CHATML = EACH.replace("BODY", r"{{- '<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>\n' }}")
CHATML += r"{{- '<|im_start|>assistant\n' }}"
HEADER = r"{{- '<|start_header_id|>' + ROLE + '<|end_header_id|>\n\n' }}"
LLAMA = EACH.replace("BODY", HEADER.replace("ROLE", "m.role") + "{{- m.content | trim + '<|eot_id|>' }}")
LLAMA += HEADER.replace("ROLE", "'assistant'")
DATES = '{%- set date_string = "26 Jul 2024" %}' + HEADER.replace("ROLE", "'system'")
DATES += r"{{- 'Cutting Knowledge Date: December 2023\nToday Date: ' + date_string + '\n\n<|eot_id|>' }}"
SYSTEM = r"{{- '<|im_start|>system\nYou are helpful.<|im_end|>\n' }}"
BOS = "{{- bos_token }}"
CHATML_MARKS = ["<|im_start|>", "<|im_end|>"]
LLAMA_MARKS = ["<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"]


def instruction(opening: str, closing: str) -> str:
    return BOS + EACH.replace("BODY", f"{{{{- '{opening}' + m.content + '{closing}' }}}}")


CASES = {
    "chatml": ("tiny-qwen", CHATML_MARKS, CHATML),
    "chatml-system": ("tiny-qwen", CHATML_MARKS, SYSTEM + CHATML),
    "llama-3.0": ("tiny-llama", LLAMA_MARKS, BOS + LLAMA),
    "llama-3.1": ("tiny-llama", LLAMA_MARKS, BOS + DATES + LLAMA),
    "llama-2": ("tiny-mistral", [], instruction("[INST] ", " [/INST]")),
    "mistral-0.2": ("tiny-mistral", [], instruction(" [INST] ", " [/INST]")),
    "mistral-0.3": ("tiny-mistral", ["[INST]", "[/INST]"], instruction("[INST] ", "[/INST]")),
}


def main() -> None:
    shutil.rmtree(HERE / "chats", ignore_errors=True)
    with (HERE / "chats.txt").open("w") as out:
        print("# Made by chats.py.", file=out)
        for name, (model, marks, template) in CASES.items():
            tokenizer = Tokenizer.from_file(str(HERE / model / "tokenizer.json"))
            tokenizer.add_special_tokens(marks)
            if name == "llama-2":  # which puts a space after every special token
                tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
                tokenizer.pre_tokenizer = None
            folder = HERE / "chats" / name
            folder.mkdir(parents=True)
            tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
            config = {"bos_token": "<s>", "chat_template": template}
            if name == "llama-3.1":
                (folder / "chat_template.jinja").write_text(config.pop("chat_template"))
            (folder / "tokenizer_config.json").write_text(json.dumps(config))
            chat = PreTrainedTokenizerFast.from_pretrained(folder)
            encoded = chat.apply_chat_template(
                [{"role": "user", "content": MESSAGE}], add_generation_prompt=True, return_dict=True
            )
            print(name, *encoded["input_ids"], file=out)


if __name__ == "__main__":
    main()
