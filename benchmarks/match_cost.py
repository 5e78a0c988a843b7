"""The CPU time of whole runs of built-in bots, beside that of another Arena. docs/measurements.md has the method."""

import argparse
import json
import sqlite3
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from speed_rows.row import cpu_of
from speed_rows.runner import ARENA, one_core

ROUNDS = {
    "tron": {"random": 1200, "baseline": 500},
    "pacman": {"random": 80, "baseline": 36},
    "ants": {"random": 24, "baseline": 40},
    "bomberman": {"random": 120, "baseline": 8},
    "tetris": {"random": 1000, "baseline": 8},
}
"""Each of these runs takes the first release 15 to 25 seconds. A round is two matches."""
MOST_MEAN, MOST_RATIO = 0.5, 1.0
_PLAY = "SELECT round, seed, turns, start_hash, moves_hash FROM matches ORDER BY 1, 2, 3, 4, 5"


def run(arena: Path, game: str, bot: str, rounds: int) -> tuple[float, list[tuple[int, ...]]]:
    """Return the CPU time, and each match's seed with the hashes of its first position and of its moves."""
    bots = [{"name": name, "builtin": bot} for name in ("one", "two")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "duel.yaml").write_text(json.dumps({"game": game, "rounds": rounds, "bots": bots}))
        cpu = cpu_of([arena, "run", "duel.yaml", "--out", "out"], folder)
        with closing(sqlite3.connect(folder / "out/arena.sqlite")) as store:
            matches = store.execute(_PLAY).fetchall()
            assert len(matches) == 2 * rounds
            assert not store.execute("SELECT * FROM faults").fetchall(), f"{bot} had a fault in {game}"
    return cpu, matches


def compare(arenas: list[Path], game: str, bot: str, rounds: int, repeats: int) -> tuple[float, float]:
    """Print one row. Return our cost over theirs for the whole run, and for the matches after the first round."""
    costs: dict[tuple[int, int], list[float]] = {}
    for _ in range(repeats):
        for length in (1, rounds + 1):
            # A virtual machine's speed drifts, so both Arenas play at once and take turns on the core.
            with one_core(), ThreadPoolExecutor() as both:
                play = partial(run, game=game, bot=bot, rounds=length)
                (our_cpu, ours), (their_cpu, theirs) = both.map(play, arenas)
            if different := [our for our, their in zip(ours, theirs, strict=True) if our != their]:
                sys.exit(
                    f"{game}, {bot}: {len(different)} matches differ, first with seed {different[0][1]}."
                )
            costs.setdefault((0, length), []).append(our_cpu)
            costs.setdefault((1, length), []).append(their_cpu)
    starts, wholes = ([median(costs[side, length]) for side in (0, 1)] for length in (1, rounds + 1))
    each = [(whole - start) / (2 * rounds) * 1000 for whole, start in zip(wholes, starts, strict=True)]
    ratios = wholes[0] / wholes[1], each[0] / each[1]
    print(
        f"{game:10}{bot:9}{2 * rounds + 2:8}{wholes[0]:8.2f}{wholes[1]:7.2f}{ratios[0]:7.2f}"
        f"{starts[0]:9.2f}{starts[1]:7.2f}{each[0]:10.1f}{each[1]:8.1f}{ratios[1]:7.2f}",
        flush=True,
    )
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, required=True, help="the other Arena's `arena` command")
    parser.add_argument("--games", nargs="+", choices=ROUNDS, default=ROUNDS)
    parser.add_argument("--scale", type=float, default=1, help="a factor for the number of matches")
    parser.add_argument("--repeats", type=int, default=1)
    given = parser.parse_args()
    arenas = [ARENA, given.release.absolute()]
    print(f"{'':27}{'whole run, s':>22}{'first round, s':>16}{'each further match, ms':>25}")
    print("game      bot       matches    ours theirs  ratio     ours theirs      ours  theirs  ratio")
    rows = [
        compare(arenas, game, bot, max(1, round(rounds * given.scale)), given.repeats)
        for game in given.games
        for bot, rounds in ROUNDS[game].items()
    ]
    whole, further = map(geometric_mean, zip(*rows, strict=True))
    met = max(whole, further) <= MOST_MEAN and max(map(max, rows)) <= MOST_RATIO
    print(
        f"All maps and moves were the same. The geometric mean is {whole:.3f} for whole runs, and {further:.3f} for "
        f"further matches.\nTarget at most {MOST_MEAN}, and none above {MOST_RATIO}: {'met' if met else 'MISSED'}"
    )
    sys.exit(not met)


if __name__ == "__main__":
    main()
