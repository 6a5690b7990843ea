"""Makes a translation memory, and measures two programs that turn it into a table."""

import csv
import os
import random
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

SENTENCES = Path(__file__).parent.parent / "crates/cli/examples/help-centre.txt"


def make_memory(path, megabytes):
    """Units as a translation tool exports them: with authors, dates, a property, and some tags."""
    words = escape(SENTENCES.read_text(encoding="utf-8")).split()
    draw = random.Random(1)

    def sentence(is_tagged):
        start = draw.randrange(len(words) - 30)
        first, *rest = words[start : start + draw.randint(4, 30)]
        if is_tagged:
            first = f'<bpt i="1">&lt;b&gt;</bpt>{first}<ept i="1">&lt;/b&gt;</ept>'
        return " ".join([first, *rest])

    units = size = 0
    with open(path, "w", encoding="utf-8") as out:
        out.write('<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
        out.write('<header srclang="en-US" datatype="xml" segtype="sentence"/>\n<body>\n')
        while size < megabytes * 1_000_000:
            units += 1
            is_tagged = units % 10 == 0
            size += out.write(
                f'<tu tuid="{units}" creationdate="20240517T093012Z" creationid="ann">\n'
                f'<prop type="x-project">Help centre</prop>\n'
                f'<tuv xml:lang="en-US"><seg>{sentence(is_tagged)}</seg></tuv>\n'
                f'<tuv xml:lang="de-DE"><seg>{sentence(is_tagged)} Grüße</seg></tuv>\n</tu>\n'
            )
        out.write("</body>\n</tmx>\n")
    return units


def convert_with_toolkit(memory, table):
    """Translate Toolkit has no command from TMX to a table, so this is the least that does it."""
    from translate.storage import tmx

    with open(table, "w", encoding="utf-8", newline="") as out:
        rows = csv.writer(out)
        rows.writerow(["segment", "source", "target"])
        for unit in tmx.tmxfile.parsefile(memory).units:
            rows.writerow([unit.getid(), unit.source, unit.target])


def measure(name, command, table, units):
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    with open(table, "rb") as rows:
        assert status == 0 and sum(1 for _ in rows) == units + 1, f"{name} lost rows"
    os.remove(table)
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{name}: {seconds:.1f} s of CPU, {usage.ru_maxrss * 1024 / 1e6:.0f} MB", flush=True)
    return seconds


def main(megabytes, folder, postedit):
    memory, table = f"{folder}/memory.tmx", f"{folder}/table.csv"
    units = make_memory(memory, int(megabytes))
    print(f"{os.path.getsize(memory) / 1e6:.0f} MB, {units} units", flush=True)
    ours = measure("postedit", [postedit, "convert", memory, "--out", table], table, units)
    peer = [sys.executable, __file__, "toolkit", memory, table]
    print(f"{measure('Translate Toolkit', peer, table, units) / ours:.1f} times as fast")


if __name__ == "__main__":
    if sys.argv[1] == "toolkit":
        convert_with_toolkit(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
