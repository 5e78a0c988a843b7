"""How long does `arena regress` take to a verdict? Edits each game's baseline in a scratch repository.

    python benchmarks/time_to_verdict.py [GAME ...]

The edits are in a helper module: none that matters, a random move in every fifth turn, and the undoing of that.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arena.registry import builtin_bots, game_names

GAMES_AT_A_BOUND = 660
BOT = """\
import random

import helper
import {baseline} as baseline
import {random} as aimless
from arena import sdk


def bot_in(module):
    classes = [each for each in vars(module).values() if isinstance(each, type) and issubclass(each, sdk.Bot)]
    return classes[-1]


class Mine(bot_in(baseline)):
    def start(self):
        self.aimless, self.dice = bot_in(aimless)(), random.Random(self.seed)
        vars(self.aimless).update(vars(self), rng=self.dice)
        self.aimless.start()
        super().start()

    def act(self, observation):
        action = super().act(observation)
        if not helper.BLUNDERS:
            return action
        blunder = self.aimless.act(observation)
        return blunder if self.dice.random() < helper.BLUNDERS else action


sdk.run(Mine, params=getattr(baseline, "PARAMS", None))
"""


def commit(folder: Path) -> None:
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Edit"]):
        subprocess.run(["git", *words], cwd=folder, check=True)


def verdict(folder: Path, game: str, helper: str, *flags: str) -> tuple[str, float]:
    """A cell of the table, and the seconds for each game."""
    (folder / "helper.py").write_text(helper)
    command = [Path(sys.executable).with_name("arena"), "regress", game, "mine.py", "--json", "verdict.json"]
    began = time.monotonic()
    done = subprocess.run([*command, *flags], cwd=folder, capture_output=True, text=True)
    seconds = time.monotonic() - began
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr)
    result = json.loads((folder / "verdict.json").read_text())
    return f"{result['verdict']}, {result['pairs']} pairs, {seconds:.0f} s", seconds / (2 * result["pairs"])


def main() -> None:
    print(
        f"| Game | Same play | Weakened | Improved | {GAMES_AT_A_BOUND} games, projected |\n|---|---|---|---|---|"
    )
    for game in sys.argv[1:] or game_names():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "mine.py").write_text(BOT.format(**builtin_bots(game)))
            (folder / "helper.py").write_text("BLUNDERS = 0\n")
            commit(folder)
            same, pace = verdict(folder, game, "BLUNDERS = 0.0\n")
            weakened, _ = verdict(folder, game, "BLUNDERS = 0.2\n")
            commit(folder)
            improved, _ = verdict(folder, game, "BLUNDERS = 0\n", "--mode", "improvement")
        projected = f"{pace * GAMES_AT_A_BOUND / 60:.1f} min"
        print(f"| {game} | {same} | {weakened} | {improved} | {projected} |", flush=True)


if __name__ == "__main__":
    main()
