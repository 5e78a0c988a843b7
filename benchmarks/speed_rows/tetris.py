"""A Tetris placement with its validation and observation, beside a hard drop in tetris-gymnasium."""

import json
import subprocess
from operator import mul
from pathlib import Path
from time import process_time

from arena.bots.tetris import bcts
from arena.games.tetris import STRIDE, Placement, Tetris, bcts_features, drops, read_rows
from speed_rows.row import Row, Side

DRIVER = Path(__file__).with_name("programs") / "hard_drops.py"
PLACEMENTS = 2000
OUR_GAMES = 40


def new_game() -> Tetris:
    return Tetris.create(seats=1, seed=0)


def good_play() -> list[Placement]:
    """A solo game by the weights of `bcts`, so that lines are cleared and no side has to start again."""
    game, played = new_game(), []
    for _ in range(PLACEMENTS):
        me = game.observe(0)["players"][0]
        field, _ = read_rows(me["field"])
        options = drops(field, me["piece"])
        merits = [sum(map(mul, bcts.PARAMS.values(), bcts_features(field, it.mask))) for it in options]
        played.append(options[merits.index(max(merits))])
        game.step({0: played[-1].action("quest")})
    return played


def cells(mask: int) -> list[tuple[int, int]]:
    return [(bit % STRIDE, bit // STRIDE) for bit in range(mask.bit_length()) if mask >> bit & 1]


def sides(folder: Path, python: str) -> tuple[Side, Side]:
    played = good_play()
    answers = [{0: placement.action("quest")} for placement in played]

    def play() -> tuple[float, dict[str, object]]:
        """The CPU time of a placement, and how the game ends."""
        game = new_game()
        began = process_time()
        for actions in answers:
            game.step(actions)
            observation = game.observe(0)
        seconds = (process_time() - began) / PLACEMENTS
        return seconds, {key: observation["players"][0][key] for key in ("field", "lines")}

    def ours() -> float:
        return sum(play()[0] for _ in range(OUR_GAMES)) / OUR_GAMES

    job, our_end = json.dumps([cells(placement.mask) for placement in played]).encode(), play()[1]

    def theirs() -> float:
        report = json.loads(subprocess.check_output([python, DRIVER], input=job, cwd=folder))
        assert report["end"] == our_end, "the engines ended with different fields or lines"
        return report["seconds"]

    return ours, theirs


ROWS = [Row("tetris", "placement", "tetris-gymnasium", sides, 30, peer="a Python that has tetris-gymnasium")]
