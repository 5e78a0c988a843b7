"""A Tron bot whose strength is a known function of its params. It runs down a corridor, and gives up after a while."""

from harness import write

RACE_FLAGS = ["--map", "race.txt"]
_CORRIDORS = "\n".join(["30 7", "1" + " " * 29, *["#" * 30] * 5, "2" + " " * 29, ""])
_RACER = """\
import os, random
from arena import sdk

{top}

class Racer(sdk.Bot):
    def start(self):
        params = self.params
        {start}
        x, level = params["x"], params["level"]
        self.last_turn = 8 + 2 * ({merit} + self.rng.gauss())

    def act(self, observation):
        return "E" if self.turn < self.last_turn else "N"

sdk.run(Racer, params={{"x": 1.0, "level": 2, "unused": 0.5, "style": "calm", "unset": None}})
"""
BEST_X = 6
MERIT = f"level / 4 - ((x - {BEST_X}) / 3) ** 2"


def write_racer(folder, name="racer.py", *, merit=MERIT, top="", start="pass"):
    write(folder / RACE_FLAGS[1], _CORRIDORS)
    return write(folder / name, _RACER.format(merit=merit, top=top, start=start))
