"""The engines of Ants and Pacman beside their contests' own, on recorded games."""

import gzip
import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE, Popen, check_output
from time import process_time
from typing import Any

import msgspec

from arena.bots.adapters.ants_2011 import view_text
from arena.games.ants import Ants
from arena.games.pacman import Pacman
from speed_rows.row import Row, Side

TRACES = Path(__file__).parents[2] / "tests/conformance/traces"
PROGRAMS = Path(__file__).with_name("programs")
NOT_RULES = ("turns", "loadtime", "turntime", "player_seed", "attack")
OUR_PACMAN_GAMES, THEIR_PACMAN_GAMES = 100, 3


def read_trace(name: str) -> list[Any]:
    with gzip.open(TRACES / f"{name}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def original(program: str, peer: str) -> list[str | Path]:
    """Each runs in a process of its own, because both have a module called `game`."""
    return [sys.executable, PROGRAMS / program, Path(peer).resolve()]


def new_ants(header: Any) -> Ants:
    options = {name: value for name, value in header["options"].items() if name not in NOT_RULES}
    return Ants.create(map_text=header["map"], max_turns=header["options"]["turns"], **options)


def unpack_ants(header: Any, records: list[Any]) -> tuple[list[list[list[str]]], list[int]]:
    """For each turn, every seat's order lines, and the CRC-32 of the views after it in the contest's words."""
    game, turns, checksums = new_ants(header), [], []
    for record in records:
        orders = []
        for seat in range(game.seats):
            ants = [(row, col) for row, col, owner in game.observe(seat)["ants"] if owner == 0]
            moves = zip(ants, record["actions"][str(seat)]["packed"], strict=True)
            orders.append([f"o {row} {col} {move}" for (row, col), move in moves if move != "-"])
        game.step(dict(enumerate(orders)))
        turns.append(orders)
        views = [view_text(game.observe(seat)) for seat in range(game.seats)]
        checksums.append(zlib.crc32("".join(views).encode()))
    return turns, checksums


def ants_sides(folder: Path, peer: str) -> tuple[Side, Side]:
    """Both read the same order lines, and write every seat's view as it is sent: we in JSON, they in text.

    The original is slow, so a repeat plays on for a fifth of the game.
    """
    header, *records, _ = read_trace("ants/99_benchmark")
    turns, checksums = unpack_ants(header, records)
    length = len(turns) // 5
    fifths = [slice(start, start + length) for start in range(0, len(turns), length)]

    def ours() -> Iterator[float]:
        while True:
            game, encode = new_ants(header), msgspec.json.Encoder().encode
            for fifth in fifths:
                began = process_time()
                for orders in turns[fifth]:
                    game.step(dict(enumerate(orders)))
                    for seat in range(game.seats):
                        encode(game.observe(seat))
                yield (process_time() - began) / length

    def theirs() -> Iterator[float]:
        command = original("original_ants.py", peer)
        while True:
            with Popen(command, cwd=folder, stdin=PIPE, stdout=PIPE, text=True) as engine:
                assert engine.stdout
                print(json.dumps({**header["options"], "map": header["map"]}), file=engine.stdin)
                for fifth in fifths:
                    print(json.dumps(turns[fifth]), file=engine.stdin, flush=True)
                    spent, their_checksums = json.loads(engine.stdout.readline())
                    assert their_checksums == checksums[fifth]
                    yield spent / length

    return ours().__next__, theirs().__next__


def pacman_sides(folder: Path, peer: str) -> tuple[Side, Side]:
    """Both make the mover's observation as objects, and then play its move."""
    header, *records, _ = read_trace("pacman/carry_bench")
    moves = [(int(agent), action) for record in records for agent, action in record["actions"].items()]
    options = {name: header["options"][name] for name in ("legacy_bugs", "start_agent")}
    last = records[-1]["state"]
    job = folder / "pacman.json"
    job.write_text(json.dumps([header["map"].split("\n")[:-1], moves, THEIR_PACMAN_GAMES]))
    by_seat = [(agent % 2, action) for agent, action in moves]

    def play() -> tuple[float, list[Any]]:
        game = Pacman.create(map_text=header["map"], **options)
        began = process_time()
        for seat, action in by_seat:
            game.observe(seat)
            game.step({seat: action})
        spent, frame = process_time() - began, game.frame()
        return spent, [[agent["position"] for agent in frame["agents"]], frame["food"], frame["score"]]

    _, ending = play()
    assert (ending[0], ending[2]) == (last["pos"], last["score"])

    def ours() -> float:
        return sum(play()[0] for _ in range(OUR_PACMAN_GAMES)) / OUR_PACMAN_GAMES / len(moves)

    def theirs() -> float:
        spent, their_ending = json.loads(
            check_output([*original("original_pacman.py", peer), job], cwd=folder)
        )
        assert their_ending == ending
        return float(spent) / len(moves)

    return ours, theirs


ROWS = [
    Row("ants", "turn", "the original engine", ants_sides, 7, peer="the folder of the contest's ants.py"),
    Row(
        "pacman", "move", "the original engine", pacman_sides, 40, peer="the folder of Berkeley's capture.py"
    ),
]
