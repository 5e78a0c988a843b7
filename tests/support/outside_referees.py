"""A quick outside referee: each bot prints a number, and the greatest wins after some noise from the seed."""

from pathlib import Path
from textwrap import dedent

from harness import WINDOWS, write

# Bots that need no Python are quicker. A script is `HEAD` and then its commands, in a file that ends with `SH`.
ECHO, SH, HEAD = ("cmd /c echo", ".bat", "@") if WINDOWS else ("echo", ".sh", "#!/bin/sh\n")

_REFEREE = """\
import json, os, sys
from _random import Random
seed, replay, *bots = sys.argv[1:]
{top}
def ask(bot):
    return {ask}
said, dice = [ask(bot).strip() for bot in bots], Random(int(seed))
merits = [float(text or -99) + {noise} * dice.random() for text in said]
result = {{"ranks": [sum(a < b for b in merits) for a in merits], "errors": [int(not text) for text in said]}}
{bottom}
print(json.dumps(result))
"""


def write_referee(
    folder=".", *, top="", ask="os.popen(bot).read()", noise=0, bottom="", take="bots", keys=""
):
    code = _REFEREE.format(top=dedent(top), ask=ask, noise=noise, bottom=dedent(bottom))
    write(Path(folder, "play.py"), code)
    command = f"command: python -S play.py {{seed}} {{replay}} {{{take}}}\n"
    return write(Path(folder, "referee.yaml"), f"name: guess\n{command}{keys}")


def saying(name, number):
    return {"name": name, "command": f"{ECHO} {number}"}


def contest(*bots, game="referee.yaml", **keys):
    return {"game": game, "rounds": 1, "bots": list(bots or (saying("high", 2), saying("low", 1))), **keys}
