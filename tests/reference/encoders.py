#!/usr/bin/env python3
"""Makes tiny encoders with random weights beside this file, and what sentence-transformers
makes of some texts with them and with the default model: encoders.py DATA-FOLDER"""

import hashlib
import json
import string
import sys
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer
from tokenizers import models, pre_tokenizers, processors
from transformers import AutoModel, BertConfig, DistilBertConfig, PretrainedConfig
from transformers import MPNetConfig, RobertaConfig, XLMRobertaConfig

HERE = Path(__file__).parent
DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "Find a budget hotel",
    "",
    "Café Zoë's naïve RÉSUMÉ, İstanbul and Straße; ΟΔΟΣ",
    "东京のホテル 예약 and 北京",
    "love it 😀👍🏽 🇬🇧 ❤️",
    "tabs\tand\u00a0odd\u2003spaces, a soft\u00adhyphen, zero\u200bwidth, \x07bell \ufffd",
    "$25.00 <b>e-mail@example.org</b> «quoted» — done… [SEP] [sep][MASK]x",
    "x" * 100 + " " + "x" * 101,
    "book the hotels, " * 200,
]
WORDS = "find budget hotel book the and cafe search for table 京 东 ホ —".split()
LETTERS = string.ascii_lowercase + string.digits
PIECES = [*WORDS, *LETTERS, *"F.,\"'"]
ROBERTA_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]


def word_pieces(specials: list[str], lowercase: bool, **names: str) -> BertWordPieceTokenizer:
    pieces = [*specials, *PIECES, *(f"##{letter}" for letter in LETTERS)]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    return BertWordPieceTokenizer(vocabulary, lowercase=lowercase, **names)


def byte_pairs() -> ByteLevelBPETokenizer:
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(TEXTS, vocab_size=280, special_tokens=ROBERTA_SPECIALS)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def unigrams() -> Tokenizer:
    pieces = [*ROBERTA_SPECIALS, "▁", *PIECES, *(f"▁{word}" for word in WORDS)]
    tokenizer = Tokenizer(models.Unigram([(p, -3 - i / 100) for i, p in enumerate(pieces)], 3))
    tokenizer.add_special_tokens(ROBERTA_SPECIALS)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return tokenizer


def make(name: str, config: PretrainedConfig, kind: torch.dtype, tokenizer: Tokenizer) -> str:
    folder = HERE / name
    of_first = config.model_type == "distilbert"
    config.vocab_size, config.max_position_embeddings = tokenizer.get_vocab_size(), 64
    torch.manual_seed(1)
    model = AutoModel.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    model.to(kind).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    modules = [("", "Transformer"), ("1_Pooling", "Pooling")]
    files = {
        "modules.json": [
            {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for i, (path, kind) in enumerate(modules)
        ],
        "sentence_bert_config.json": {"max_seq_length": 48},
        "tokenizer_config.json": {"do_lower_case": not of_first}
        if config.model_type in ("bert", "distilbert")
        else {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "<pad>"},
        "1_Pooling/config.json": {
            "word_embedding_dimension": 24,
            "pooling_mode_cls_token": of_first,
            "pooling_mode_mean_tokens": not of_first,
        },
    }
    for path, content in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(json.dumps(content) + "\n")
    return str(folder)


def describe(name: str, model: SentenceTransformer) -> None:
    with (HERE / f"{name}.txt").open("w") as out:
        print("# Made by encoders.py.", file=out)
        for text in TEXTS:
            ids = model.tokenizer(text, truncation=True, max_length=model.max_seq_length).input_ids
            vector = model.encode(text, normalize_embeddings=True)
            print("ids", *ids, file=out)
            print("vector", *(f"{cell:.5f}" for cell in vector), file=out)


def digest_of_traces(model: SentenceTransformer, data: Path) -> str:
    """Of the ids of every string in the web traces, as 32-bit integers."""
    digest = hashlib.sha256()
    for name in ("web-train.jsonl", "web-test.jsonl"):
        for line in (data / name).open(encoding="utf-8"):
            for value in json.loads(line).values():
                for text in value if isinstance(value, list) else [value]:
                    for number in model.tokenizer(text).input_ids:
                        digest.update(number.to_bytes(4, "little"))
    return digest.hexdigest()


def main(data: str) -> None:
    (HERE / "encoder-texts.txt").write_text("".join(f"{text}\n" for text in TEXTS))
    sizes = {
        "hidden_size": 24,
        "num_hidden_layers": 2,
        "num_attention_heads": 3,
        "intermediate_size": 40,
    }
    distilled = DistilBertConfig(dim=24, n_layers=1, n_heads=2, hidden_dim=33)
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    mpnet = word_pieces(
        ROBERTA_SPECIALS, True, cls_token="<s>", sep_token="</s>", unk_token="<unk>"
    )
    for name, config, kind, tokenizer in (
        ("tiny-bert", BertConfig(**sizes), torch.float16, word_pieces(specials, True)),
        ("tiny-distilbert", distilled, torch.bfloat16, word_pieces(specials, False)),
        ("tiny-mpnet", MPNetConfig(**sizes), torch.float16, mpnet),
        ("tiny-roberta", RobertaConfig(**sizes, type_vocab_size=1), torch.float16, byte_pairs()),
        ("tiny-xlm-roberta", XLMRobertaConfig(**sizes), torch.float16, unigrams()),
    ):
        folder = make(name, config, kind, tokenizer)
        describe(name, SentenceTransformer(folder, model_kwargs={"dtype": torch.float32}))
    model = SentenceTransformer(DEFAULT)
    describe("default-encoder", model)
    (HERE / "web-tokens.txt").write_text(digest_of_traces(model, Path(data)))


if __name__ == "__main__":
    main(sys.argv[1])
