"""The rows of matches.csv: its fixed columns, then the facts, then the metrics."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from arena.analysis.extras import FACT, METRIC, decode_facts
from arena.analysis.summary import EventSummary
from arena.analysis.tables import MATCHES, Cells, Table
from arena.errors import InputError, first_few, suggest
from arena.store.schema import StoredMatch

MAX_COLUMNS = 100
"""The table has at most this many facts, and as many metrics."""
_SEAT_COLUMNS = ("seat", "bot", "version", "rank", "score", "status", "mean_ms", "max_ms")
_NAMES_SHOWN = 60


def matches_table(events: Sequence[EventSummary], most_old_starts: int | None = None) -> Table:
    for event in events:
        event.extras.work_out_old_facts(most_old_starts)
    kept = (sorted(_by_use(uses)[:MAX_COLUMNS]) for uses in _uses(events))
    columns = with_extras(events, [*chain.from_iterable(kept)])
    rows = (map(row_maker(event, columns), event.matches) for event in events)
    return Table(columns, chain.from_iterable(chain.from_iterable(rows)))


def left_out_columns(events: Sequence[EventSummary]) -> Iterator[str]:
    """Yield a sentence for each kind of column that exceeds the limit."""
    for kind, uses in zip(("facts", "metrics"), _uses(events), strict=True):
        if names := _by_use(uses)[MAX_COLUMNS:]:
            yield (
                f"The table of matches has only the {MAX_COLUMNS} most used {kind}, and lacks {first_few(names)}. "
                "Conditions and splits can still name them."
            )


def find_columns(events: Sequence[EventSummary], names: Collection[str]) -> dict[str, str]:
    """Map names as a user writes them to columns. A prefix may be left out if only one column then fits."""
    if not MATCHES.keys() >= set(names):
        for event in events:
            event.extras.work_out_old_facts()
    known = dict.fromkeys([*MATCHES, *chain.from_iterable(map(_by_use, _uses(events)))])
    found = {}
    for name in names:
        fitting = (
            [name] if name in known else [each + name for each in (FACT, METRIC) if each + name in known]
        )
        if len(fitting) > 1:
            raise InputError(f"{name!r} is both a fact and a metric. Write {' or '.join(fitting)}.")
        if not fitting:
            raise _unknown_column(events, name, list(known))
        found[name] = fitting[0]
    return found


def with_extras(events: Sequence[EventSummary], names: Collection[str]) -> dict[str, type]:
    """The fixed columns, and the facts and metrics among `names`. A fact that is ever text is always text."""
    text = {FACT + name for event in events for name in event.extras.text_facts}
    extras = (name for prefix in (FACT, METRIC) for name in names if name.startswith(prefix))
    return MATCHES | {name: str if name in text else float for name in extras}


def row_maker(event: EventSummary, columns: Mapping[str, type]) -> Callable[[StoredMatch], list[Cells]]:
    """Return a function that gives a match's rows, for columns from `with_extras`. A missing value is None."""
    game, maps, old = event.plan.name, event.plan.maps, event.extras.old
    facts = {name.removeprefix(FACT): kind for name, kind in columns.items() if name.startswith(FACT)}
    metrics = [name.removeprefix(METRIC) for name in columns if name.startswith(METRIC)]
    no_metrics = (None,) * len(metrics)

    @lru_cache(maxsize=256)  # The matches of a round share their facts.
    def fact_cells(text: str | None) -> Cells:
        given = decode_facts(text or "{}")
        return tuple(_fact_cell(given.get(name), kind) for name, kind in facts.items())

    def rows(match: StoredMatch) -> list[Cells]:
        shared = fact_cells(match.facts or old.of(match))
        return [
            (
                match.id, game, maps[match.board], match.seed, index, seat.bot, seat.version,
                seat.rank, seat.score, seat.status, match.turns, match.reason, seat.mean_ms, seat.max_ms,
            ) + shared + (tuple(map(seat.metrics.get, metrics)) if seat.metrics else no_metrics)
            for index, seat in enumerate(match.seats)
        ]  # fmt: skip

    return rows


def is_per_seat(column: str) -> bool:
    return column in _SEAT_COLUMNS or column.startswith(METRIC)


def short_name(column: str) -> str:
    return column.removeprefix(FACT if column.startswith(FACT) else METRIC)


def why_missing(events: Iterable[EventSummary], column: str) -> str:
    """Say why some rows have no value in a column."""
    if column.startswith(FACT):
        problem = next(filter(None, (event.extras.old.problem for event in events)), "")
        return f"they were stored without facts, and {problem}" if problem else "the game gave none"
    return "it was not reported there" if column.startswith(METRIC) else "the seat never moved"


def _fact_cell(value: float | str | None, kind: type) -> float | str | None:
    value = int(value) if isinstance(value, bool) else value
    return str(value) if kind is str and value is not None else value


def _uses(events: Sequence[EventSummary]) -> tuple[Counter[str], Counter[str]]:
    """Count how often each fact's column and each metric's is filled."""
    facts, metrics = Counter[str](), Counter[str]()
    for event in events:
        facts.update({FACT + name: count for name, count in event.extras.facts.items()})
        metrics.update({METRIC + name: count for name, count in event.extras.metrics.items()})
    return facts, metrics


def _by_use(uses: Counter[str]) -> list[str]:
    return sorted(uses, key=lambda name: (-uses[name], name))


def _unknown_column(events: Sequence[EventSummary], name: str, known: list[str]) -> InputError:
    guess = suggest(name, [*map(short_name, known), *known])
    message = f"there is no column {name!r}. {guess + ' ' if guess.endswith('?') else ''}"
    if any(
        name in (event.plan.name, *event.plan.maps, *(bot.name for bot in event.plan.bots))
        for event in events
    ):
        message += "In a condition, put quotes around text. "
    message += f"The columns are {first_few(known, _NAMES_SHOWN)}."
    if any(event.extras.old.problem for event in events):
        message += f" Some matches have no facts: {why_missing(events, FACT)}."
    return InputError(message)
