"""Small bots in the text protocols of 2010 and 2011, and matches of them behind their adapters."""

import gzip
import json
import sys
from pathlib import Path
from textwrap import dedent, indent

from harness import CORRIDORS, ROOT, write

from arena.match.spec import Limits, MatchSpec, Program, Seat
from arena.registry import adapter, script_of

BARE_PYTHON = [sys._base_executable, "-S"]
"""This starts quickly, and as one process even on Windows, where a venv's Python is two."""
_READERS = {
    "tron-2010": 'line + "".join(input() + "\\n" for _ in range(int(line.split()[1])))',
    "ants-2011": "through_last_line(line)",
}
_BOT = """\
import os, sys, time

def through_last_line(text):
    while not text.endswith(("ready\\n", "go\\n")):
        text += input() + "\\n"
    return text

{top}
for count, line in enumerate(sys.stdin):
    message = {reader}
    with open("{name}.heard", "a") as file:
        file.write(message)
{answer}
{bottom}
"""


def text_seat(protocol, name, answer="", *, top="", bottom="", command=None, reuse=True, **limits):
    """`answer` runs for each `message`, which `count` numbers from 0. The bot lives in the current folder."""
    answer = indent(dedent(answer), " " * 4)
    code = _BOT.format(
        name=name, reader=_READERS[protocol], top=dedent(top), answer=answer, bottom=dedent(bottom)
    )
    write(Path(f"{name}.py"), code)
    return _seat(protocol, name, command or [*BARE_PYTHON, f"{name}.py"], Path.cwd(), reuse, limits)


def rival(protocol):
    """It goes east, or stands still. It has no files, so one adapter serves all of a worker's matches."""
    answers = {
        "tron-2010": "[input() for _ in range(int(line.split()[1]))]; print(2)",
        "ants-2011": "line in ('ready\\n', 'go\\n') and print('go')",
    }
    code = f"import sys\nfor line in sys.stdin: {answers[protocol]}"
    return _seat(protocol, "rival", [*BARE_PYTHON, "-c", code], ROOT, True, {})


def _seat(protocol, name, command, folder, reuse, limits):
    program = Program([sys.executable, str(script_of(adapter(protocol).module)), *command], str(folder))
    limits = Limits(**{"start_ms": 20_000, "turn_ms": 5000, "bank_ms": 0, **limits})
    return Seat(name, f"{folder}/{name}", {}, limits, program, reuse=reuse)


def heard(name):
    return Path(f"{name}.heard").read_text()


def play(workers, *seats, game="tron", map_text=CORRIDORS, on_fault="last", **options):
    (record,) = workers.run([MatchSpec("m", game, options, map_text, 1, list(seats), on_fault)])
    assert hasattr(record, "replay"), record.message
    return record


def read_trace(game, name):
    with gzip.open(ROOT / "tests/conformance/traces" / game / f"{name}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]
