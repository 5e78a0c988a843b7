"""Reads the result that an outside referee has printed, in the forms that psyleague, cgarena and brutaltester take."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from arena.games.interface import ranks_by
from arena.match.metrics import MAX_SIZE
from arena.match.spec import ResultForm

_NO_ERROR: tuple[Any, ...] = (0, "0", "", None, [], {})
_LINE_END = re.compile(r"[\r\n]")


class NoResultError(Exception):
    """Its message follows "the referee"."""


class Attribute(Struct):
    """A value about the match, or about one seat. A name may have a value for each turn."""

    name: str
    value: Any = None
    player: int | None = None


class Printed(Struct):
    """The JSON object of one game. Other keys are ignored."""

    ranks: list[float]
    errors: list[Any] | None = None
    scores: list[float | None] | None = None
    turns: Annotated[int, Meta(ge=0, le=10**15)] | None = None
    moves: Any = None
    test_data: dict[str, Any] | None = None
    player_data: list[dict[str, Any] | None] | None = None
    attributes: list[Attribute] | None = None


class OutsideResult(Struct):
    ranks: list[int]
    scores: list[int | float]
    errors: list[bool]
    turns: int = 0
    moves: str | None = None
    """The referee's own record of the moves, as JSON."""
    values: dict[tuple[int | None, str], list[Any]] = {}
    """All that was reported under each name, for a seat or for the match."""


def read_result(stdout: bytes, form: ResultForm, seats: int) -> OutsideResult:
    text = stdout.decode("utf-8-sig", errors="replace")
    if form == "scores":
        return _from_scores(text, seats)
    return _combined([_checked(game, seats) for game in _games_in(text)], seats)


def _from_scores(text: str, seats: int) -> OutsideResult:
    """The first numbers count, since such a referee goes on to print its seed. Lines with words are passed over."""
    scores: list[float] = []
    for line in _LINE_END.split(text):
        with suppress(ValueError):
            scores += [float(word) for word in line.split()]
        if len(scores) >= seats:
            _check_numbers(scores := scores[:seats], "scores")
            return OutsideResult(ranks_by(scores), list(map(tidy, scores)), [score < 0 for score in scores])
    hint = " For a line with `ranks`, set `result: json`." if '"ranks"' in text else ""
    raise NoResultError(
        f"printed {len(scores) or 'none'} of the {seats} scores, each a number on a line.{hint}"
    )


def _games_in(text: str) -> list[Any]:
    """The last line with a result, or else all of the output. psyleague also takes a list of games."""
    for candidate in (*reversed(_LINE_END.split(text)), text):
        if '"ranks"' in candidate:
            with suppress(ValueError, RecursionError):
                found = json.loads(candidate)  # Unlike msgspec, this takes the NaN that Python prints.
                games = found if isinstance(found, list) else [found]
                if all(isinstance(game, dict) and "ranks" in game for game in games):
                    return games
    hint = "For a score a line, set `result: scores`."
    if "ranks" in text:
        hint = "Print it with json.dumps, without `indent`, on a line of its own."
    raise NoResultError(f'printed no line of JSON like {{"ranks": [0, 1]}}. {hint}')


def _checked(found: Any, seats: int) -> Printed:
    try:
        game = msgspec.convert(found, Printed, strict=False)
    except msgspec.ValidationError as error:
        raise NoResultError(f"printed a result that cannot be read: {error}.") from None
    for key in ("ranks", "errors", "scores", "player_data"):
        if (count := len(getattr(game, key) or ())) != seats and (count or key == "ranks"):
            raise NoResultError(f"printed {count} `{key}` for {seats} seats. Check `seats`.")
    _check_numbers(game.ranks, "ranks")
    _check_numbers([score or 0 for score in game.scores or ()], "scores")
    if seats == 1 and not game.scores:
        raise NoResultError("printed no `scores`, which are all that a match of one seat is rated by.")
    return game


def _check_numbers(numbers: Sequence[float], key: str) -> None:
    if not all(abs(number) <= MAX_SIZE for number in numbers):
        raise NoResultError(f"printed {key} that are not finite numbers: {numbers}.")


def _combined(games: list[Printed], seats: int) -> OutsideResult:
    """Several games count as one match, decided by the sum of the ranks."""
    merits = [-math.fsum(game.ranks[seat] for game in games) for seat in range(seats)]
    scores = [fmean((game.scores and game.scores[seat]) or 0 for game in games) for seat in range(seats)]
    errors = [
        any(game.errors and game.errors[seat] not in _NO_ERROR for game in games) for seat in range(seats)
    ]
    values = defaultdict(list)
    for attribute in (each for game in games for each in _attributes(game)):
        if attribute.value is not None:
            values[attribute.player, attribute.name].append(attribute.value)
    moves = [game.moves for game in games if game.moves is not None]
    turns = sum(game.turns or 0 for game in games)
    return OutsideResult(
        ranks_by(merits), list(map(tidy, scores)), errors, turns, json.dumps(moves) if moves else None, values
    )


def _attributes(game: Printed) -> Iterator[Attribute]:
    for player, data in [(None, game.test_data), *enumerate(game.player_data or ())]:
        yield from (Attribute(name, value, player) for name, value in (data or {}).items())
    yield from game.attributes or ()


def tidy(number: float) -> int | float:
    """A whole number is shown without a decimal point."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
