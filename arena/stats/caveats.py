"""Warnings that say what a leaderboard cannot tell, and what would fix that."""

from collections.abc import Iterator, Sequence

from arena.errors import first_few
from arena.stats.groups import Groups
from arena.stats.records import Row


def anchor_warnings(rows: Sequence[Row], anchor: str | None) -> Iterator[str]:
    row = next((row for row in rows if row.bot == anchor), None)
    if row and row.elo is None:
        yield (
            f"The anchor {anchor} has no matches against another bot, so the ratings centre on their mean. "
            "Let it play, or choose another anchor."
        )
    elif row and row.provisional:
        yield (
            f"The anchor {anchor} has few matches, which makes every rating uncertain. "
            "Let it play more, or choose another anchor."
        )
    elif row and row.bound:
        yield (
            f"The anchor {anchor} {'won' if row.bound == 'lower' else 'lost'} everything against the rest, so they "
            f"may be any distance further {'below' if row.bound == 'lower' else 'above'} it. "
            "An anchor of middling strength measures them better."
        )


def group_warnings(names: Sequence[str], groups: Groups) -> Iterator[str]:
    if len(groups.members) > 1:
        listed = [f"({first_few([names[bot] for bot in members])})" for members in groups.members]
        yield (
            f"The bots form {len(listed)} groups that no match links: {first_few(listed)}. Ranks and ratings "
            "compare only within a group. Add matches between the groups to join them."
        )
    unbounded = groups.set_by_prior & ~groups.at_least & ~groups.at_most
    if unbounded.any():
        between = [name for name, flagged in zip(names, unbounded, strict=True) if flagged]
        yield (
            f"The results give the order of {first_few(between)} but not the gaps: every point went to the bots "
            "above, and none to those below. Add opponents of similar strength to measure them."
        )


def interval_warnings(rows: Sequence[Row], *, solo: bool, duplicates: int) -> Iterator[str]:
    lacking = [row.bot for row in rows if row.rank and (row.score_low if solo else row.elo_low) is None]
    if not lacking:
        return
    cause = "too few distinct seeds, or the same score on all" if solo else "too few distinct seeds"
    fix = (
        "Some matches repeated others move for move, so vary the start with generated maps or more maps."
        if duplicates
        else "Play more rounds."
    )
    yield f"No interval for {first_few(lacking)}: {cause}. {fix}"
