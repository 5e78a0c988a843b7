"""The least that a referee does: `bare_loop.py MATCHES BOT INPUTS...` writes recorded lines and parses replies."""

import json
import os
import subprocess
import sys
from pathlib import Path


def main(matches: str, bot: str, *inputs: str) -> None:
    bots = [
        subprocess.Popen([sys.executable, bot], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in inputs
    ]
    pipes = [(each.stdin.fileno(), each.stdout.fileno()) for each in bots]
    steps = zip(*(Path(path).read_bytes().splitlines(keepends=True) for path in inputs), strict=True)
    *questions, ends = [[(line, *pipe) for line, pipe in zip(step, pipes, strict=True)] for step in steps]
    questions = [question for step in questions for question in step]
    for _ in range(int(matches)):
        for line, inlet, outlet in questions:
            os.write(inlet, line)
            json.loads(os.read(outlet, 4096))
        for line, inlet, _ in ends:
            os.write(inlet, line)
    for each in bots:
        each.communicate()


main(*sys.argv[1:])
