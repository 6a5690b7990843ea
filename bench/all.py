"""Times every feature through every interface, and prints the tables of docs/benchmarks.md. Run it through all.sh.

Usage: all.py POSTEDIT DATA [FEATURE...]
"""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from web import Application, Typist

BINARY, DATA, WANTED = os.path.abspath(sys.argv[1]), os.path.abspath(sys.argv[2]), sys.argv[3:]
SIZES = [0.1, 1, 10, 100]
SCRATCH = tempfile.TemporaryDirectory()
FORMULA = "log(seconds) ~ condition + (1 + condition | participant) + (1 | segment)"

#: Each feature as a command and as a Python call. {people} and {segments} grow with the size.
FEATURES = {
    "analyze, with its folder": ("analyze study.csv --out out", "analyze('study.csv', out='out')"),
    "analyze, own files": ("analyze job.mxliff --offer 35%", "analyze('job.mxliff', offer='35%')"),
    "analyze, many languages": ("analyze languages.csv", "analyze('languages.csv')"),
    "convert, to Parquet": ("convert study.csv --to parquet --out o.parquet", "read('study.csv')"),
    "convert, to xlsx": (
        "convert job.mxliff --to xlsx --out o.xlsx",
        "run('convert', 'job.mxliff', to='xlsx', out='o.xlsx')",
    ),
    "score": ("score engines.csv", "score('engines.csv')"),
    "check": ("check engines.csv", "check('engines.csv')"),
    "screen": ("screen engines.csv", "run('screen', 'engines.csv')"),
    "train": ("train edits.csv --out model", "train('edits.csv', out='model')"),
    "estimate": ("estimate engines.csv", "estimate('engines.csv')"),
    "fit": (f"fit study.csv --formula '{FORMULA}'", f"fit('study.csv', '{FORMULA}')"),
    "plan": (
        "plan --participants {people} --segments {segments} --replicates 100",
        "plan(participants={people}, segments={segments}, replicates=100)",
    ),
    "rank": ("rank votes.csv", "rank('votes.csv')"),
    "lqa": ("lqa scores.csv", "run('lqa', 'scores.csv')"),
    "agreement": ("agreement values.csv", "run('agreement', 'values.csv')"),
    "align": (
        "align en.txt de.txt --langs en,de --presplit",
        "align('en.txt', 'de.txt', langs='en,de', presplit=True)",
    ),
    "crawl": ("crawl site --langs en,de --out o.csv", "run('crawl', 'site', langs='en,de', out='o.csv')"),
    "sample": ("sample engines.csv --out o.csv", "sample('engines.csv')"),
    "translate": (
        "translate engines.csv --engine c=command,run=cat --out o.csv",
        "run('translate', 'engines.csv', engine='c=command,run=cat', out='o.csv')",
    ),
    "study new": (
        "study new s --content engines.csv --participants 12",
        "run('study new', 's', content='engines.csv', participants=12)",
    ),
    "review new": ("review new r --content engines.csv", "run('review new', 'r', content='engines.csv')"),
}

CALL = "import time, postedit; start = time.process_time(); postedit.{}; print(time.process_time() - start)"


def folder(size):
    """The inputs of one size, with nothing left of an earlier run."""
    path = Path(SCRATCH.name, str(size))
    if not path.exists():
        subprocess.run([sys.executable, Path(__file__).with_name("inputs.py"), DATA, path, str(size)], check=True)
    for left in ["postedit-cache", "postedit-projects", "out"]:
        shutil.rmtree(path / left, ignore_errors=True)
    for left in path.glob("postedit.db*"):
        left.unlink()
    return path


def run(command, size, is_call=False, may_refuse=False):
    """CPU seconds and peak megabytes. A child's peak starts from this process's, which stays small."""
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(command, cwd=folder(size), stdout=printed, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0 or may_refuse, (command, errors.seek(0), errors.read()[-500:])
        printed.seek(0)
        return float(printed.read()) if is_call else usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def least(measure, size):
    first = measure(size)
    return min([first, *(measure(size) for _ in range(0 if first[0] > 3 else 2))])


def sized(text, size):
    people = max(4, round(6 * size ** (1 / 3)))
    return text.format(people=people, segments=round(600 * size / people))


def show(name, interface, measure, more=""):
    costs = [least(measure, size) for size in SIZES]
    seconds = " | ".join(f"{it[0]:.3f}" if it[0] < 1 else f"{it[0]:.1f}" for it in costs)
    growth = max(b[0] / max(a[0], 0.01) for a, b in zip(costs[1:], costs[2:], strict=False))
    print(f"| {name} | {interface} | {seconds} | {growth:.1f} | {costs[-1][1]:.0f} |{more}", flush=True)


def offer(application, path):
    application.submit("/begin/offer", path / "job.mxliff", offer="35")


def links(application, path):
    project = application.submit("/begin/engines", path / "engines.csv")
    with (path / "engines.csv").open() as file:
        uses = {f"use:{it}": it.split(":")[0] for it in file.readline().strip().split(",")}
    application.submit(f"{project}/steps/sample", words="3000", **uses)
    application.submit(f"{project}/steps/plan")
    application.submit(f"{project}/steps/start")


def through_pages(path_to_take):
    def measure(size):
        with Application(BINARY, path := folder(size)) as application:
            path_to_take(application, path)
            return application.cost()

    return measure


def features():
    print("| Feature | Through | 0.1 | 1 | 10 | 100 | Growth | MB at 100 |\n|---|---|--:|--:|--:|--:|--:|--:|")
    for name, (command, call) in FEATURES.items():
        if is_wanted(name):
            show(name, "Command", lambda size, it=command: run([BINARY, *shlex.split(sized(it, size)), "--json"], size))
            if is_wanted("python"):
                show(
                    "",
                    "Python",
                    lambda size, it=call: run([sys.executable, "-c", CALL.format(sized(it, size))], size, True),
                )
    if is_wanted("align"):
        unrelated = [BINARY, *"align en.txt unrelated.txt --langs en,de --presplit --json".split()]
        show("align, unrelated texts", "Command", lambda size: run(unrelated, size, may_refuse=True))
    if is_wanted("web"):
        show("An offer's answer", "Pages", through_pages(offer))
        show("From a file to the links", "Pages", through_pages(links))


def pages(people, documents):
    """A study in which everyone has one document to go, and then types on."""
    path, draw = folder(1), random.Random(1)
    lines = (path / "engines.csv").read_text().splitlines(keepends=True)
    (path / "content.csv").write_text("".join(lines[: 1 + 5 * (documents + 2)]))
    new = f"study new s --content content.csv --participants {people} --warmup 0 --no-questionnaires --json"
    team = json.loads(subprocess.run([BINARY, *new.split()], cwd=path, capture_output=True, check=True).stdout)
    with Application(BINARY, path) as application:
        typists = [Typist(application, it["path"]) for it in team["participants"]]
        for document in range(documents):
            for typist in typists:
                typist.do(document, draw)
        addresses = {
            "The first page": "/",
            "The dashboard": "/studies/s",
            "One participant": "/studies/s/participants/P01",
            "A replay": "/studies/s/participants/P01/3/2",
            "The editor": typists[0].path,
            "The editor's document": f"{typists[0].path}/documents/{documents}",
            "The report": "/studies/s/report",
        }
        print(
            f"\n| {people} people, {sum(it.sent for it in typists):,} events | First time | Again | After all have typed on |\n|---|--:|--:|--:|"
        )
        waits = {name: [application.wait_for(it), application.wait_for(it)] for name, it in addresses.items()}
        for typist in typists:
            typist.do(documents, draw)
        for name, address in addresses.items():
            print(
                f"| {name} | "
                + " | ".join(f"{1000 * it:.0f} ms" for it in [*waits[name], application.wait_for(address)])
                + " |"
            )
        print(f"\nThe server's peak memory: {application.cost()[1]:.0f} MB")


def opening():
    """How much longer Chromium takes over the largest report than over an empty page."""
    run([BINARY, "analyze", "study.csv", "--out", "large"], 100)
    report = folder(100) / "large/report.html"

    def seconds(address):
        start = time.perf_counter()
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        subprocess.run(
            ["chromium", *flags, f"--screenshot={SCRATCH.name}/a.png", address], capture_output=True, check=True
        )
        return time.perf_counter() - start

    extra = min(seconds(report.as_uri()) for _ in range(3)) - min(seconds("about:blank") for _ in range(3))
    print(f"\nThe report on 100,000 segments has {report.stat().st_size / 1000:.0f} kB, and is drawn in {extra:.2f} s.")


def is_wanted(name):
    return not WANTED or name.split(",")[0] in WANTED


features()
if is_wanted("pages"):
    pages(12, 20)
    pages(40, 25)
if is_wanted("opening"):
    opening()
if is_wanted("python"):
    setup = "import postedit; a, b = 'The old flag rarely appeared .', 'The old flag was rarely seen .'"
    timed = subprocess.run(
        [sys.executable, "-m", "timeit", "-s", setup, "postedit.ter(a, b)"], capture_output=True, text=True, check=True
    )
    print(f"\nOne sentence's TER from Python, all told: {timed.stdout.split(': ')[-1]}")
