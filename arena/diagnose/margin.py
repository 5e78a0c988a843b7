"""Judges how much of its time a checked bot leaves unused."""

from collections.abc import Sequence

from arena.diagnose.probe import EXACT_SHARE, ProbeRun
from arena.views.text.checklist import TIME_MARGIN, Step, count, milliseconds

# No verdict may rest on a time below EXACT_SHARE of its limit, since the machine's load is in those.
_CLOSE = 0.9
_CLOSE_TURNS, _FEWEST_CLOSE_TURNS = 0.1, 3
_BANK_SHARE = 0.5

_THINK_LESS = "Mend: do less in a turn. If it watches the clock, stop well before `turn_ms`."
_START_SOONER = "Mend: do less before `ready`. Compile in `build`, and load large tables from a file."


def judge_time(sittings: Sequence[ProbeRun], *, adapted: bool) -> Step:
    limits = sittings[0].bot.limits
    start_limit, limit, bank = limits.start_ms / 1000, limits.turn_ms / 1000, limits.bank_ms / 1000
    turns = [turn for sitting in sittings for turn in sitting.exchanges]
    slowest = max(turns, key=lambda turn: turn.used)
    start = max(sitting.start_used for sitting in sittings)
    drawn = max(sum(max(0.0, turn.used - limit) for turn in sitting.exchanges) for sitting in sittings)
    close = sum(turn.used > _CLOSE * limit for turn in turns)

    dangers: list[str] = []
    cautions: list[str] = []
    if drawn > _BANK_SHARE * bank:
        dangers.append(
            f"It lives off its bank: one match took {milliseconds(drawn)} of {milliseconds(bank)}."
        )
    if close >= max(_FEWEST_CLOSE_TURNS, _CLOSE_TURNS * len(turns)):
        # The contests' strong bots are written to use all their time, and cannot be told to use less.
        (cautions if adapted else dangers).append(
            f"{close:,} of {count(len(turns), 'turn')} took over {_CLOSE:.0%} of the limit."
        )
    elif any(turn.used > _CLOSE * (limit + turn.bank) for turn in turns):
        dangers.append(f"A turn took over {_CLOSE:.0%} of the limit and the bank together.")
    elif slowest.used > EXACT_SHARE * limit and not dangers:
        cautions.append(f"On a machine half as fast, turn {slowest.turn + 1} would be over the limit.")
    mends = [_THINK_LESS] if dangers or cautions else []
    if start > EXACT_SHARE * start_limit:
        (dangers if start > _CLOSE * start_limit else cautions).append(
            f"It took {milliseconds(start)} of its {milliseconds(start_limit)} to start."
        )
        mends.append(_START_SOONER)

    summary = f"slowest turn {milliseconds(slowest.used)} of {milliseconds(limit)}, " + (
        f"{milliseconds(drawn)} from the bank" if drawn else "bank untouched"
    )
    details = [*dangers, *cautions, *mends]
    return Step(TIME_MARGIN, "FAILED" if dangers else "warning" if cautions else "ok", summary, details)
