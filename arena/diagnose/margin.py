"""This judges how much of its time a checked bot leaves unused.

A bot fails if it uses over half of the bank, or over 90% of `start_ms`, of all that a turn has left, or of `turn_ms`
in a tenth of its turns (at least 3). Behind an adapter, the last only warns. Waiting for a core does not count,
except on macOS.
"""

from collections.abc import Sequence

from arena.diagnose.probe import ProbeRun
from arena.diagnose.steps import TIME_MARGIN, Concern, Step, TimeMargin

EXACT_SHARE = 0.5
"""Only times above this share of a limit leave out the wait for a core, so no mark may rest on others."""
CLOSE_SHARE = 0.9
_CLOSE_TURNS_SHARE, _FEWEST_CLOSE_TURNS = 0.1, 3
_BANK_SHARE = 0.5


def judge_time(runs: Sequence[ProbeRun], *, adapted: bool) -> Step:
    limits = runs[0].match.bot.limits
    start_limit, limit, bank = limits.start_ms / 1000, limits.turn_ms / 1000, limits.bank_ms / 1000
    turns = [turn for run in runs for turn in run.turns]
    slowest = max(turns, key=lambda turn: turn.used)
    start = max(run.exchanges[0].used for run in runs)
    drawn = max(sum(max(0.0, turn.used - limit) for turn in run.turns) for run in runs)
    close = sum(turn.used > CLOSE_SHARE * limit for turn in turns)

    failures: list[Concern] = []
    warnings: list[Concern] = []
    if drawn > _BANK_SHARE * bank:
        failures.append("bank")
    if close >= max(_FEWEST_CLOSE_TURNS, _CLOSE_TURNS_SHARE * len(turns)):
        # The contests' strong bots are written to use all their time, and cannot be told to use less.
        (warnings if adapted else failures).append("often close")
    elif any(turn.used > CLOSE_SHARE * (limit + turn.bank_ms / 1000) for turn in turns):
        failures.append("once close")
    elif slowest.used > EXACT_SHARE * limit and not failures:
        warnings.append("slower machine")
    if start > EXACT_SHARE * start_limit:
        (failures if start > CLOSE_SHARE * start_limit else warnings).append("start")

    margin = TimeMargin(
        limits, start, slowest.used, slowest.turn, drawn, len(turns), close, failures + warnings
    )
    return Step(TIME_MARGIN, "FAILED" if failures else "warning" if warnings else "ok", margin)
