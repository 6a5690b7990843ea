"""Writes the inputs of all.py at some multiple of the usual size. All times and judgements are simulated.

Usage: inputs.py DATA FOLDER TIMES

Each sentence joins halves of two of MLQE-PE's, so that hardly any is repeated at any size.
"""

import csv
import gzip
import math
import random
import sys
from html import escape
from pathlib import Path

DATA, FOLDER, TIMES = Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3])
draw = random.Random(11)
with gzip.open(DATA / "qe/mlqe-pe.en-de.train.tsv.gz", "rt") as table:
    REAL = [
        [it[name].split() for name in ("src", "mt", "pe_tok")]
        for it in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
    ]


def sentence():
    """A source, its MT and its post-edit."""
    halves = zip(draw.choice(REAL), draw.choice(REAL), strict=True)
    return [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]).replace(" .", ".").replace(" ,", ",") for a, b in halves]


def write(name, header, rows):
    with (FOLDER / name).open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def worse(text):
    return " ".join(word for word in text.split() if draw.random() > 0.1) or text


def study():
    people = max(4, round(10 * TIMES ** (1 / 3)))
    texts = TEXTS[: round(len(TEXTS) / people)]
    hardness = [draw.gauss(0, 0.3) for _ in texts]
    for person in range(people):
        pace, gain = draw.gauss(1.8, 0.3), draw.gauss(0.25, 0.1)
        for number, (source, mt, edited) in enumerate(texts):
            condition = ["ht", "alpha", "beta"][(person + number // 5) % 3]
            log = pace + hardness[number] + draw.gauss(0, 0.4) - gain * (condition != "ht")
            draft = {"ht": "", "alpha": mt, "beta": worse(mt)}[condition]
            seconds = round(len(source.split()) * math.exp(log), 1)
            yield [f"p{person}", "en", "de", f"d{number // 5}", number, condition, seconds, source, draft, edited]


def languages():
    """Three translators for each language do the same 120 segments."""
    tags = [f"{code}-{region:03}" for region in range(1, 31) for code in "de fr es it pt nl pl sv da fi".split()]
    lengths = [draw.randint(5, 30) for _ in range(120)]
    for lang in tags[: max(1, round(3 * TIMES))]:
        for person in range(3):
            pace, gain = draw.gauss(1.8, 0.3), draw.gauss(0.25, 0.1)
            for number, words in enumerate(lengths):
                condition = ["ht", "alpha", "beta"][(person + number // 5) % 3]
                seconds = round(words * math.exp(pace + draw.gauss(0, 0.4) - gain * (condition != "ht")), 1)
                yield [f"{lang}/{person}", lang, f"d{number // 5}", number, condition, words, seconds]


def phrase_unit(number, texts):
    source, mt, edited = map(escape, texts)
    origin, proposal = ("mt", f'<alt-trans origin="machine-trans"><target>{mt}</target></alt-trans>')
    if number // 10 % 2:
        origin, proposal = "null", ""
    ms = round(len(source.split()) * math.exp(draw.gauss(8.6 if proposal else 8.9, 0.4)))
    return (
        f'<trans-unit id="{number}" m:trans-origin="{origin}" m:confirmed="1"><source>{source}</source>'
        f"<target>{edited}</target>{proposal}"
        f"<m:editing-stats><m:editing-time>{ms}</m:editing-time></m:editing-stats></trans-unit>\n"
    )


def site():
    for start in range(0, len(TEXTS) // 2, 25):
        for lang, side in [("en", 0), ("de", 2)]:
            page = FOLDER / f"site/{lang}/page{start}.html"
            page.parent.mkdir(parents=True, exist_ok=True)
            body = "".join(f"<p>{escape(it[side])}</p>" for it in TEXTS[start : start + 25])
            page.write_text(f'<html lang="{lang}"><meta charset="utf-8"><body>{body}')


FOLDER.mkdir(parents=True, exist_ok=True)
TEXTS = [sentence() for _ in range(round(1000 * TIMES))]
write("study.csv", "participant source_lang target_lang document segment condition seconds source mt target", study())
write(
    "engines.csv",
    "source_lang target_lang document segment source mt:alpha mt:beta reference",
    (["en", "de", f"d{n // 20}", n, it[0], it[1], worse(it[1]), it[2]] for n, it in enumerate(TEXTS)),
)
write("edits.csv", "source_lang target_lang source mt target", (["en", "de", *it] for it in TEXTS[::2]))
write(
    "votes.csv",
    "segment rater a b winner",
    (
        [n // 3, f"r{n % 3}", *(pair := draw.sample("stuvwxyz", 2)), draw.choice([min(pair), *pair])]
        for n in range(len(TEXTS))
    ),
)
write(
    "scores.csv",
    "segment rater system adequacy fluency",
    ([n // 4, f"r{n % 2}", "ab"[n // 2 % 2], draw.randint(2, 5), draw.randint(2, 5)] for n in range(len(TEXTS))),
)
write(
    "values.csv",
    "unit rater value",
    ([n // 2, n % 2, round(50 + n // 2 % 30 + draw.gauss(0, 4), 6)] for n in range(len(TEXTS) // 2)),
)
write("languages.csv", "participant target_lang document segment condition source_words seconds", languages())
(FOLDER / "job.mxliff").write_text(
    '<xliff version="1.2" xmlns:m="http://www.memsource.com/mxlf/2.0">'
    '<file original="job" source-language="en" target-language="de"><body>'
    + "".join(phrase_unit(*it) for it in enumerate(TEXTS))
    + "</body></file></xliff>"
)
(FOLDER / "en.txt").write_text("".join(f"{it[0]}\n" for it in TEXTS[::2]))
(FOLDER / "de.txt").write_text("".join(f"{it[2]}\n" for it in TEXTS[::2] if draw.random() > 0.02))
(FOLDER / "unrelated.txt").write_text("".join(f"{sentence()[2]}\n" for _ in TEXTS[::2]))
site()
