"""The words for a rating's figures, which the terminal and the pages share."""

from collections.abc import Callable, Iterator, Sequence

from arena.stats.records import Bound, Row, Standings


def interval_text(
    low: float | None, high: float | None, text: Callable[[float], str], bound: Bound = ""
) -> str:
    """A bounded rating shows only the end that the results give. Only an anchor's interval has no width."""
    if low is None or high is None:
        return ""
    if low == high:
        return "fixed"
    if bound:
        return f"{text(low)} or more" if bound == "lower" else f"{text(high)} or less"
    return f"{text(low)} to {text(high)}"


def los_text(los: float | None) -> str:
    """No number of matches gives certainty, so rounding must not."""
    if los is None:
        return ""
    return ">99%" if los >= 0.995 else "<1%" if los <= 0.005 else f"{los:.0%}"


def game_notes(standings: Standings) -> Iterator[str]:
    """Yield the warnings of a game's leaderboard, and what a reader needs to know of its unusual rows."""
    yield from standings.warnings
    if any(row.bound for row in standings.rows):
        yield "A bot that won or lost everything against the rest has at most one end to its interval, and a rough Elo."
    if any(row.provisional for row in standings.rows):
        yield "A provisional bot has no rank, as it has under ten matches and under a tenth of the median."
    if standings.solo and any(row.los is not None for row in standings.rows):
        yield "LOS goes by who scored more on each seed, and not by how much more."
    if standings.duplicates:
        yield f"{standings.duplicates:,} of the matches repeated others. Repeats count once in the ratings."


def overall_notes(rows: Sequence[Row]) -> Iterator[str]:
    if any(row.los is not None for row in rows):
        yield "LOS is the likelihood of being better than the next ranked bot, over all games."
    if any(row.provisional for row in rows):
        yield "A provisional bot has no rank, as it has too few matches in some game."
    if any(row.score is None for row in rows):
        yield "A bot needs a rating in every game to be ranked."
