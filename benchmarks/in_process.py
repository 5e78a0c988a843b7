"""Compare `arena.play` with a bare loop over the same engine and bots, and `arena turns` with a bare replay.

python benchmarks/in_process.py [play] [turns] [--seconds 1] [--matches 10000]
"""

import argparse
import os
import sys
import tempfile
import time
import tracemalloc
from importlib import import_module
from pathlib import Path

import arena
from arena import sdk
from arena.api.turns import write_turns
from arena.hashing import hash_number
from arena.registry import builtin_bots, game_names
from arena.store.reader import open_results

REPEATS = 5


def least_cpu(*works):
    """The works take turns, so that a busy spell of the machine hits them alike."""
    times = [[] for _ in works]
    for _ in range(REPEATS):
        for work, spent in zip(works, times, strict=True):
            began = time.process_time()
            work()
            spent.append(time.process_time() - began)
    return [min(spent) for spent in times]


def bare_match(name, bot_class, params, seed):
    game = arena.game_class(name).create(seed=seed)
    bots = [bot_class() for _ in range(game.seats)]
    for seat, bot in enumerate(bots):
        start = {"game": name, "seat": seat, "seats": game.seats, "setup": game.setup(seat), "params": {}}
        # With the seeds that Arena gives them, the bots play the same match.
        bot._begin(
            {**start, "seed": hash_number("bot", seed, seat) % 2**31, "limits": {"start_ms": 1}}, params
        )
    while movers := game.to_move():
        for bot in bots:
            bot.turn = game.turn + 1
        game.step({seat: bots[seat].act(game.observe(seat)) for seat in movers})
    return game


def compare_play(name, bot, seconds):
    module = import_module(builtin_bots(name)[bot])
    defined = [each for each in vars(module).values() if getattr(each, "__module__", "") == module.__name__]
    (bot_class,) = [each for each in defined if isinstance(each, type) and issubclass(each, sdk.Bot)]
    params = getattr(module, "PARAMS", {})
    own_class = (type("Own", (bot_class,), {"__module__": __name__}), params)
    seeds, turns, began = [], 0, time.process_time()
    while time.process_time() - began < seconds:
        seeds.append(len(seeds))
        game = bare_match(name, bot_class, params, seeds[-1])
        turns += game.turn
    assert arena.play(name, [own_class] * 2, seed=seeds[-1]).result == game.result()
    bare, built_in, own = least_cpu(
        lambda: [bare_match(name, bot_class, params, seed) for seed in seeds],
        lambda: [arena.play(name, [bot] * 2, seed=seed) for seed in seeds],
        lambda: [arena.play(name, [own_class] * 2, seed=seed) for seed in seeds],
    )
    print(f"{name:10} {bot:9} {bare / turns * 1e6:9.0f} {built_in / bare:9.2f} {own / bare:9.2f}", flush=True)


def bare_replay(folder, *, observations):
    with open_results(folder) as (store, _):
        for match in store.current_matches(0):
            for game in store.replay(match.id).positions():
                for seat in game.to_move() if observations else ():
                    game.observe_json(seat)


def stream(folder, *, observations):
    with open(os.devnull, "wb") as out:
        write_turns(folder, None, None, observations=observations, out=out)


def run(name, folder, rounds, bots=("random", "baseline")):
    arena.run({"game": name, "bots": list(bots), "rounds": rounds}, out=folder, progress=False)
    return folder


def compare_turns(name, folder):
    bare, seen, plain, observed = least_cpu(
        lambda: bare_replay(folder, observations=False),
        lambda: bare_replay(folder, observations=True),
        lambda: stream(folder, observations=False),
        lambda: stream(folder, observations=True),
    )
    print(f"{name:10} {plain / bare:9.2f} {observed / seen:9.2f} {observed / bare:9.2f}", flush=True)


def peak_kib(folder):
    tracemalloc.start()
    stream(folder, observations=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak >> 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["play", "turns"])
    parser.add_argument("--seconds", type=float, default=1, help="the length of each timed loop")
    parser.add_argument("--matches", type=int, default=10_000, help="the size of the run for memory")
    arguments = parser.parse_args()
    if "play" in arguments.parts:
        print("CPU time of arena.play, against a bare loop. `own` is the same bot as a user's class.")
        print(f"{'':20} {'bare µs':>9} {'built-in':>9} {'own':>9}")
        for name in game_names():
            for bot in ("baseline", "random"):
                compare_play(name, bot, arguments.seconds)
    if "turns" in arguments.parts:
        print(
            "CPU time of arena turns against a bare replay, then with observations against one with and without."
        )
        with tempfile.TemporaryDirectory() as scratch:
            for name in game_names():
                compare_turns(name, run(name, Path(scratch, name), 50 if name in ("tron", "tetris") else 4))
            for matches in (arguments.matches // 10, arguments.matches):
                folder = run("tron", Path(scratch, "many"), matches // 2)
                print(f"{matches:,} Tron matches with observations: a peak of {peak_kib(folder):,} KiB")


if __name__ == "__main__":
    sys.exit(main())
