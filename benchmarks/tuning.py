"""How near does `arena tune` get to the best params, and what do its matches cost?

    python benchmarks/tuning.py [simulation] [cost] [memory] [--runs 100] [--params 6] [--matches 100000]

The simulation also runs Optuna if it is installed, for a tenth of the runs.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median, stdev

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from harness import ARENA
from landscapes import KINDS, Landscape, run_spsa
from racers import RACE_FLAGS, write_racer

BATCH = 8
OPTUNA_TRIALS = 100
REPEATS = 5


def arena_tune(landscape, games):
    return run_spsa(landscape, games).best()


def plain_spsa(landscape, games, gains, *, averaged):
    """`gains` gives the perturbation and the step for a pair, with each range scaled to run from -1 to 1."""

    def values(positions):
        return [each.value_at(x) for each, x in zip(landscape.ranges, positions, strict=True)]

    pairs, path = games // 2, []
    now = [each.position_of(x) for each, x in zip(landscape.ranges, landscape.start, strict=True)]
    for pair in range(pairs):
        if pair % BATCH == 0:
            known = now
        spread, step = gains(pair, pairs)
        signs = [landscape.rng.choice((-1, 1)) for _ in now]
        sides = (
            values(x + side * spread * sign for x, sign in zip(known, signs, strict=True)) for side in (1, -1)
        )
        result = landscape.pair(*sides)
        now = [min(max(x + step * result * sign, -1), 1) for x, sign in zip(now, signs, strict=True)]
        path.append(now)
    return values(map(fmean, zip(*path[pairs // 2 :], strict=True)) if averaged else now)


def fixed_spreads(landscape, games):
    return plain_spsa(landscape, games, lambda k, n: (0.2 * (1.5 - 0.5 * k / n), 2 * n**-0.75), averaged=True)


def fishtest(landscape, games):
    """Its defaults are r_end = 0.002, c_end = range / 20, alpha = 0.602, gamma = 0.101 and A = n / 10."""

    def gains(k, n):
        spread = 0.1 * (n / (k + 1)) ** 0.101
        gain = 0.002 * 0.1**2 * (1.1 * n / (0.1 * n + k + 1)) ** 0.602
        return spread, 2 * gain / spread  # Its result is wins less losses, from -2 to 2.

    return plain_spsa(landscape, games, gains, averaged=False)


def optuna_tpe(landscape, games):
    """Its default sampler. Each trial plays an equal share of the games against the start."""
    import optuna

    def objective(trial):
        values = [
            (trial.suggest_int if each.is_integer else trial.suggest_float)(str(index), each.low, each.high)
            for index, each in enumerate(landscape.ranges)
        ]
        return fmean(landscape.pair(values, landscape.start) for _ in range(games // 2 // OPTUNA_TRIALS))

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=landscape.rng.getrandbits(32))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial({str(index): value for index, value in enumerate(landscape.start)})
    study.optimize(objective, n_trials=OPTUNA_TRIALS)
    return list(study.best_params.values())


def simulate(runs, params):
    methods = {arena_tune: runs, fixed_spreads: runs, fishtest: runs}
    methods |= {optuna_tpe: max(2, runs // 10)} if find_spec("optuna") else {}
    print(f"Elo short of the best, with its standard error, for {params} params")
    print(f"{'':16}", *(f"{method.__name__:>14}" for method in methods))
    for kind in KINDS:
        for games in (2000, 8000):
            cells = []
            for method, count in methods.items():
                landscapes = [Landscape(kind, params, seed) for seed in range(count)]
                short = [each.elo_short(method(each, games)) for each in landscapes]
                cells.append(f"{fmean(short):8.1f} ±{stdev(short) / count**0.5:4.1f}")
            print(f"{kind:10} {games:5}", *cells, flush=True)


def tune_command(games):
    ranges = ["--param", "x=0.0:10.0", "--param", "level=0:5"]
    return [*ARENA, "tune", "tron", "racer.py", *ranges, "--games", str(games), "--fresh"]


def seconds(command, folder):
    """The CPU time of all a command's processes, and its wall time."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.monotonic() - began


def compare_cost(folder, games=4000):
    """The racer is given no slope, so that its matches are as long in both commands."""
    write_racer(folder, merit="0")
    cup = {"game": "tron", "rounds": games // 2, "maps": RACE_FLAGS[1], "bots": ["racer.py", "racer.py:x=2"]}
    (folder / "cup.yaml").write_text(json.dumps(cup))
    commands = [*tune_command(games), *RACE_FLAGS], [*ARENA, "run", "cup.yaml", "--fresh"]
    times = [[seconds(command, folder) for command in commands] for _ in range(REPEATS)]
    for index, clock in enumerate(("CPU", "wall")):
        ratios = [tune[index] / run[index] for tune, run in times]
        each = median(run[index] for _, run in times) / games * 1000
        print(
            f"{clock}: {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) times a tournament's {each:.2f} ms"
        )


def watch_memory(folder, games):
    write_racer(folder)
    process = psutil.Popen([*tune_command(games), *RACE_FLAGS], cwd=folder, stdout=subprocess.DEVNULL)
    samples = []
    while process.poll() is None:
        time.sleep(1)
        try:
            samples.append(
                [
                    sum(each.memory_info().rss for each in group) >> 20
                    for group in ([process], process.children(recursive=True))
                ]
            )
        except psutil.NoSuchProcess:
            continue
    for share in (0.1, 0.3, 0.5, 0.7, 0.9):
        runner, others = samples[int(share * len(samples))]
        print(f"After {share:.0%} of the time: {runner} MB in the runner, {others} MB in workers and bots")
    print(f"The runner's peak: {max(runner for runner, _ in samples)} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["simulation", "cost", "memory"])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--params", type=int, default=6)
    parser.add_argument("--matches", type=int, default=100_000, help="the size of the run for memory")
    arguments = parser.parse_args()
    if "simulation" in arguments.parts:
        simulate(arguments.runs, arguments.params)
    with tempfile.TemporaryDirectory() as scratch:
        if "cost" in arguments.parts:
            compare_cost(Path(scratch))
        if "memory" in arguments.parts:
            watch_memory(Path(scratch), arguments.matches)


if __name__ == "__main__":
    main()
