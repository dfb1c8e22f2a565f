#!/usr/bin/env python3
"""Writes what sacreBLEU, rouge-score and NLTK give for some pairs of sentences: grades.py.

It needs those three, and WordNet in WNSEARCHDIR or /usr/share/wordnet. tests/unit/grades.c reads
grades.txt, whose fields are between tabs: a text, its reference, BLEU of the sentence, BLEU of all
the pairs so far, ROUGE-1, ROUGE-2, ROUGE-L, and METEOR without WordNet and with it.
"""

import os
import shutil
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

import nltk
import sacrebleu
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

PAIRS = [
    ("Log out", "Log out now"),
    ("Save", "Save"),
    ("", ""),
    ("", "Print the page."),
    ("Print the page.", " \t"),
    ("Water the ferns daily", "Renew a passport"),
    ("Open the drawer and count the spoons.", "Open the drawer and count the spoons."),
    ("OPEN The Drawer And Count", "open the drawer and count"),
    ("count the spoons, then open the drawer", "open the drawer, then count the spoons"),
    ("the the the cup the", "the cup on the shelf by the cup"),
    ("Pick a lamp", "Pick a lamp for the desk in the small room upstairs"),
    ("Rent a big car and start the trip", "Hire a large auto and begin the trip"),
    ("Buy a film about a child", "Purchase a movie about a kid"),
    ("She bought mice and geese, and ran", "She will buy a mouse and a goose, and run"),
    ("a bigger, cheaper room for the firemen", "a large, cheap room for the fireman"),
    ("fix the sick world", "ill earth: mend, repair or restore"),
    ("gifts galore, asleep in america", "gifts abounding, gone in usa"),
    ("Booked flights, compared prices, stopped hoping", "Book a flight, compare price, stop hope"),
    ("dying skies, tied ties, news of outings", "die sky, tie tied, new of out"),
    ("days of crying, possibly aging, happily", "day of cries, possible age, happy"),
    ("geology, hopefully, conditionally agreed", "geological, hope, condition agree"),
    ("organization of electrical adjustments", "organize the electricity, adjusting it"),
    ("controlling fizzed falls by adoption", "control fizz falling by adopting"),
    ("Pay $1,250.50 for 2-3 nights (No.7).", "Pay $ 1,250.50 for 2 - 3 nights, no. 7"),
    ("Wait... at 9:30,then 5.,6 a.,1 or .5", "Wait . . . at 9 : 30 , then 5 . , 6 a . ,1 or . 5"),
    ("Don't e-mail Ann's list; use a/b_c@d!", "Do not email Ann's list: use a / b _ c @ d?"),
    ("&quot;R&amp;D&quot; &amp;lt;b&gt; <skipped>notes", '"R&D" <b> notes'),
    ("un-\nfold the\tmap\\key\nnow-\n", "unfold the map \\ key now-"),
    ("Order crème brûlée at CAFÉS in Zürich", "order creme brûlées at a café in ZÜRICH"),
    ("“Sort”\u00a0by price — low\u2003to high…", '"Sort" by price - low to high...'),
    ("ΟΔΟΣ ΣΟΦΙΑΣ İzmir Ⅷ", "οδος σοφιας i\u0307zmir ⅷ"),
    ("東京 の 地図 を 開く 🙂", "東京 の 地図 を 閉じる 🙂"),
]


class Synonyms(WordNetCorpusReader):  # type: ignore[misc]
    """Reads one WordNet, without the map to NLTK's own copy."""

    def map_wn(self, version: str = "wordnet") -> None:
        return None


class NoSynonyms:
    def synsets(self, word: str) -> list[object]:
        return []


def open_wordnet(scratch: Path) -> Synonyms:
    """A copy, since NLTK wants a list of topics that Debian leaves out. No score uses them."""
    folder = scratch / "wordnet"
    shutil.copytree(os.environ.get("WNSEARCHDIR") or "/usr/share/wordnet", folder)
    (folder / "lexnames").write_text("".join(f"{i} topic{i} 0\n" for i in range(45)))
    nltk.data.path.append(str(scratch))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Synonyms(str(folder), None)


def rouge(text: str, reference: str) -> list[float]:
    kinds = ["rouge1", "rouge2", "rougeL"]
    scores = RougeScorer(kinds, use_stemmer=True).score(reference, text)
    return [scores[kind].fmeasure for kind in kinds]


def meteor(text: str, reference: str, wordnet: Synonyms | NoSynonyms) -> float:
    found, wanted = (Tokenizer13a()(each.rstrip()).split() for each in (text, reference))
    return float(single_meteor_score(wanted, found, wordnet=wordnet))


def escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


def grades(wordnet: Synonyms) -> list[str]:
    lines = []
    for count, (text, reference) in enumerate(PAIRS, 1):
        texts, references = zip(*PAIRS[:count])
        values = [
            sacrebleu.sentence_bleu(text, [reference]).score / 100,
            sacrebleu.corpus_bleu(texts, [references]).score / 100,
            *rouge(text, reference),
            meteor(text, reference, NoSynonyms()),
            meteor(text, reference, wordnet),
        ]
        lines.append("\t".join([escaped(text), escaped(reference), *(f"{v:.12g}" for v in values)]))
    return lines


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        lines = grades(open_wordnet(Path(scratch)))
    source = ", ".join(f"{name} {version(name)}" for name in ("sacrebleu", "rouge-score", "nltk"))
    text = "\n".join([f"# Written by grades.py with {source}.", *lines, ""])
    Path(__file__).with_suffix(".txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
