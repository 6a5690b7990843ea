"""Writes this folder's projects, store, backup and model with an earlier postedit.

    python3 write.py PATH/TO/postedit

The files here were written by commit 41389ee, and show that what it saved still opens. Never write
them again with a later one: give that a folder of its own. All the text and times are made up.
"""

import json
import shutil
import subprocess
import sys
import threading
import time
from http.cookiejar import CookieJar
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import HTTPCookieProcessor, Request, build_opener

HERE = Path(__file__).parent
THINGS = {"door": "Tür", "lamp": "Lampe", "pump": "Pumpe", "flag": "Fahne"}
ROWS = [
    (thing, f"The {thing} number {n} is old.", f"Die {word} Nummer {n} ist alt.")
    for thing, word in THINGS.items()
    for n in range(1, 11)
]
FEW = [row for index, row in enumerate(ROWS) if index % 10 < 2]


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def run(*words):
    return subprocess.check_output([sys.argv[1], *words], cwd=HERE, text=True)


class Refusing(BaseHTTPRequestHandler):
    """A service that repeats the address which it refuses."""

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(403)
        self.end_headers()
        self.wfile.write(json.dumps({"error": f"No access to {self.path}"}).encode())


def post(path, fields, file=None):
    parts = [f'name="{name}"\r\n\r\n{value}' for name, value in fields.items()]
    parts += [f'name="files"; filename="{file[0]}"\r\n\r\n{file[1]}'] if file else []
    body = "".join(f"--B\r\nContent-Disposition: form-data; {part}\r\n" for part in parts)
    kind = {"content-type": "multipart/form-data; boundary=B"}
    page = browser.open(Request(url + path, (body + "--B--\r\n").encode(), kind)).url
    project = page if "/begin/" in path else url + path.split("/steps/")[0]
    while json.load(browser.open(project + "/progress")):
        time.sleep(0.2)


# The store begins in format 1, with one finished segment.
shutil.copy(HERE / "../../../cli/tests/cli/format-1.db", HERE / "postedit.db")
run("review", "new", "--study", "pilot")
(HERE / "scores.csv").write_text("task,source,score\n1,,80\n")
run("review", "import", "pilot-review", "R01", "scores.csv")
(HERE / "scores.csv").unlink()
run("study", "backup", "pilot")

service = HTTPServer(("127.0.0.1", 0), Refusing)
threading.Thread(target=service.serve_forever, daemon=True).start()
host = f"127.0.0.1:{service.server_port}"
key = json.loads(run("study", "key", "--json"))["key"]
words = [sys.argv[1], "serve", "--listen", "127.0.0.1:0", "--json", "--allow-host", host]
server = subprocess.Popen(words, cwd=HERE, stdout=subprocess.PIPE)
try:
    url = json.loads(server.stdout.readline())["url"]
    browser = build_opener(HTTPCookieProcessor(CookieJar()))
    browser.open(url + "/login", f"key={key}".encode())

    work = [
        ("me", "en", "de", thing, n, "mt" if n % 2 else "ht", (6 if n % 2 else 10) + n % 7 / 2)
        + (source, target.replace("alt", "älter") if n % 2 else "", target)
        for n, (thing, source, target) in enumerate(ROWS)
    ]
    header = "participant,source_lang,target_lang,document,segment,condition,seconds,source,mt,target"
    post("/begin/offer", {"offer": "35", "rate": "0,10"}, ("jobs.csv", table(header, work)))
    terms = {"offer": "20", "rate": "0,10", "currency": "EUR", "random": "yes", "earnings": "yes"}
    post("/projects/jobs/steps/answer", terms)
    post("/begin/offer", {"offer": "a third", "rate": "0.12"}, ("refused.csv", table(header, work)))

    text = table("document,English,German,DeepL", [(*row, row[2][:-1]) for row in FEW])
    uses = {"document": "document", "English": "source", "German": "reference", "DeepL": "mt"}
    sample = {f"use:{name}": use for name, use in uses.items()} | {"from": "English", "to": "de"}
    post("/begin/engines", {}, ("manual.csv", text))
    post("/projects/manual/steps/sample", sample | {"words": "500"})
    lines = "".join(row[2].replace("alt", "betagt") + "\n" for row in FEW)
    post("/projects/manual/steps/import", {"name": "own"}, ("out.txt", lines))
    post("/projects/manual/steps/forecast", {"content": "contiguous"})
    post("/projects/manual/steps/plan", {"with:DeepL": "no", "with:own": "yes", "team": ""})
    post("/projects/manual/steps/plan", {"team": "4", "rate": "0.10", "questions": "no"})
    address = f"http://{host}/translate?auth_key=key-in-the-address"
    post("/projects/manual/steps/call", {"kind": "libretranslate", "engine": "libre", "url": address})

    post("/begin/experiment", {"preset": "blocks"}, ("materials.csv", text))
    post("/projects/materials/steps/sample", sample)
    post("/projects/materials/steps/start", {"team": "2", "warmup_documents": "0", "study": "trial"})

    post("/begin/engines", {}, ("unsampled.csv", text))
finally:
    server.terminate()
    server.wait()

past = [(*row[:8], row[9].replace("alt", "älter" if row[4] % 3 else "alt"), row[9]) for row in work]
(HERE / "past.csv").write_text(table(header, [(*row[:5], "mt", *row[6:]) for row in past]))
run("train", "past.csv", "--out", "model")

commands = [
    "study export pilot",
    "study export pilot --answers",
    "study status pilot",
    "review results pilot-review",
    "study status trial",
    "review status manual-forecast",
    "estimate past.csv --model model",
]
said = {command: json.loads(run(*command.split(), "--json")) for command in commands}
(HERE / "said.json").write_text(json.dumps(said, ensure_ascii=False) + "\n")
(HERE / "events.jsonl").write_text(run("study", "events", "pilot"))
