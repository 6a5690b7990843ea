"""What only the Windows build does, and its figures beside the native build's. Run it through scripts/test-windows."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path

WINDOWS, NATIVE, STUDIES = sys.argv[1:]


def open_and_interrupt(folder):
    with subprocess.Popen([WINDOWS, "open", "--no-browser", "--json"], cwd=folder, stdout=subprocess.PIPE) as server:
        assert "url" in json.loads(server.stdout.readline())
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0


def data_goes_to_the_users_folder_unless_the_current_one_has_some():
    def own():
        return list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local/postedit/postedit.db"))

    with tempfile.TemporaryDirectory(suffix=" Übung 文") as folder:
        Path(folder, "postedit-projects").mkdir()
        open_and_interrupt(folder)
        assert Path(folder, "postedit.db").exists() and not own()
    with tempfile.TemporaryDirectory() as folder:
        open_and_interrupt(folder)
        assert own() and not os.listdir(folder)


def any_script_reaches_a_console_and_a_pipe(folder):
    """Wine gives a program a console if it is started from a terminal."""
    name = "Übung-Жук.csv"
    command, place = [WINDOWS, "analyze", name], {"cwd": folder, "env": {**os.environ, "LC_ALL": "C.UTF-8"}}
    assert name in subprocess.run(command, capture_output=True, check=False, **place).stderr.decode()
    terminal, console = pty.openpty()
    shown = b""
    with subprocess.Popen(command, stdin=console, stdout=console, stderr=console, **place) as program:
        os.close(console)
        # Reading a terminal that nothing has open any more is an error.
        with contextlib.suppress(OSError):
            while more := os.read(terminal, 4096):
                shown += more
    assert program.returncode == 2 and name in shown.decode(), shown


class Typist:
    """Sends numbered keys, and after a lost reply sends them again, as the editor does."""

    def __init__(self, path):
        self.path, self.saved = path, 0

    def post(self, address, to, body, kind="json"):
        connection = HTTPConnection(address, timeout=30)
        connection.request("POST", self.path + to, body, {"Content-Type": f"application/{kind}"})
        reply = connection.getresponse()
        assert reply.status in (200, 303), (to, reply.status, reply.read())

    def type_until_killed(self, address):
        try:
            for stage in ["consent", "guidelines"] if self.saved == 0 else []:
                self.post(address, f"?stage={stage}", "", "x-www-form-urlencoded")
            self.post(address, "/session", json.dumps({"session": "a", "take_over": False}))
            while True:
                keys = [{"t": at, "type": "key", "key": "editing"} for at in range(self.saved, self.saved + 50)]
                batch = {"session": "a", "first": self.saved, "events": keys, "drafts": []}
                self.post(address, "/events", json.dumps(batch))
                self.saved += len(keys)
        except (OSError, HTTPException):
            return


def a_killed_server_or_backup_loses_nothing(folder):
    def run(words):
        return subprocess.check_output([WINDOWS, *words.split()], cwd=folder, stderr=subprocess.DEVNULL, text=True)

    def start(words):
        return subprocess.Popen(
            [WINDOWS, *words.split()], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    (folder / "content.csv").write_text("source,mt\n" + "".join(f"Text {it}.,Satz {it}.\n" for it in range(200)))
    team = json.loads(run("study new s --content content.csv --participants 8 --no-questionnaires --json"))
    typists = {it["id"]: Typist(it["path"]) for it in team["participants"]}
    for seconds in [2.0, 0.3, 0.7, 1.1, 0.5]:
        with start("serve --listen 127.0.0.1:0 --json") as server, ThreadPoolExecutor(8) as pool:
            address = json.loads(server.stdout.readline())["url"].removeprefix("http://")
            typing = pool.map(Typist.type_until_killed, typists.values(), [address] * 8)
            time.sleep(seconds)
            server.kill()
            list(typing)
        log = run("study events s")
        stored = [json.loads(line) for line in log.splitlines()]
        for name, typist in typists.items():
            own = [it["event"]["t"] for it in stored if it["participant"] == name]
            assert own == list(range(len(own))) and len(own) >= typist.saved > 0, name
    print(f"Five kills lost none of {len(stored)} events.")

    backups = folder / "backups"
    backups.mkdir()
    with start("study backup s --out backups/monday.gz") as backup:
        while not os.listdir(backups):
            assert backup.poll() is None
        backup.kill()
    assert os.listdir(backups) != ["monday.gz"], "the backup ended before it could be killed"
    run("study backup s --out backups/tuesday.gz")
    assert os.listdir(backups) == ["tuesday.gz"]
    run("study restore backups/tuesday.gz --db other.db")
    assert run("study events s --db other.db") == log


def largest_gap(one, other):
    """Of two documents' numbers, as a share of the larger or of 1. All else must be equal."""
    if isinstance(one, dict):
        assert one.keys() == other.keys()
        return largest_gap(list(one.values()), list(other.values()))
    if isinstance(one, list):
        return max((largest_gap(*pair) for pair in zip(one, other, strict=True)), default=0)
    if isinstance(one, float):
        return abs(one - other) / max(1, abs(one))
    assert one == other, (one, other)
    return 0


def the_real_studies_give_the_same_figures():
    for study in ["green2013", "toral2018", "zouhar2021", "divemt/warmup.tsv.gz"]:
        with tempfile.TemporaryDirectory() as folder:
            # The second run replaces the first one's files.
            words = ["analyze", str(Path(STUDIES, study)), "--offer", "35%", "--json", "--out", "out"]
            found = [json.loads(subprocess.check_output([it, *words], cwd=folder)) for it in (NATIVE, WINDOWS)]
        gap = largest_gap(*found)
        print(f"{study}: the largest gap is {gap:.1e}")
        assert gap < 1e-4


data_goes_to_the_users_folder_unless_the_current_one_has_some()
with tempfile.TemporaryDirectory() as scratch:
    any_script_reaches_a_console_and_a_pipe(scratch)
    a_killed_server_or_backup_loses_nothing(Path(scratch))
the_real_studies_give_the_same_figures()
