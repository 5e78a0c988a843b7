"""Is anything lost when a run is killed? Kills its runner, a keeper or a worker at seeded random moments.

    python benchmarks/kills.py [--kills 100] [--seed 0]

It stops with exit code 1 at the first stored match that is lost or played again, unfinished match that is
scored, process that stays behind, or table that differs from an unbroken run's.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from killing import KilledTournament, random_kill


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    dice = random.Random(arguments.seed)
    kills = [random_kill(dice) for _ in range(arguments.kills)]
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(KilledTournament(Path(scratch).resolve(), seed=arguments.seed, rounds=12)) as tournament,
    ):
        for number, kill in enumerate(kills, 1):
            print(f"{number}: {kill.signal} to the {kill.victim} in {kill.phase}", file=sys.stderr)
            tournament.kill(kill)
        tournament.finish()
    for values in zip(*((kill.victim, kill.signal, kill.phase) for kill in kills), strict=True):
        print(", ".join(f"{value}: {count}" for value, count in Counter(values).most_common()))
    print(
        f"After {len(kills)} kills, all {tournament.counts['tournaments']} tournaments equal the unbroken one. "
        f"{tournament.counts['under way']} matches were on their way to the store, and were played again."
    )


if __name__ == "__main__":
    main()
