"""Checks what a game's methods return, and puts it into the form that the rest of Arena expects."""

from typing import Any

import msgspec

from arena.engines.blame import GameCodeError, place_of_member
from arena.games.interface import Game, Json, Result, ranks_by

MAX_SCORE = 10**15
MAX_REASON_BYTES = 499
"""A forfeit's reason often quotes the action, which may be huge."""

_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


def wrong_return(game: Game[Any], method: str, value: object, fix: str) -> GameCodeError:
    return GameCodeError(f"{method} returned {value!r:.100}. {fix}", place_of_member(type(game), method))


def encoded(game: Game[Any], method: str, value: object) -> bytes:
    try:
        return _encode(value)
    except (TypeError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        fix = f"That is no JSON ({error!s:.100}). Keep to dicts, lists, text, numbers and None."
        raise wrong_return(game, method, value, fix) from None


def as_sent(game: Game[Any], method: str, value: object) -> Json:
    """A copy of the value as a bot would get it, so tuples are lists and keys are text."""
    return _decode(encoded(game, method, value))


def checked_seats(game: Game[Any], method: str, seats: Any) -> list[int]:
    if isinstance(seats, list | tuple | range | set) and all(
        type(seat) is int and 0 <= seat < game.seats for seat in seats
    ):
        return sorted(set(seats))
    fix = f"Return a list of seats from 0 to {game.seats - 1}, such as [0], and [] once the game is over."
    raise wrong_return(game, method, seats, fix)


def checked_forfeits(game: Game[Any], forfeits: Any) -> dict[int, str]:
    if forfeits is None:
        return {}
    if isinstance(forfeits, dict) and all(
        type(seat) is int and 0 <= seat < game.seats and isinstance(reason, str) and reason
        for seat, reason in forfeits.items()
    ):
        return {
            seat: reason.encode(errors="replace")[:MAX_REASON_BYTES].decode(errors="ignore")
            for seat, reason in forfeits.items()
        }
    fix = 'Return nothing, or the seats that forfeit, as in {0: "the reason"}.'
    raise wrong_return(game, "_step", forfeits, fix)


def checked_result(game: Game[Any], result: Any) -> Result:
    if not isinstance(result, Result):
        fix = "Return Result(ranks_by(scores), scores), also while the game is running."
    elif not (_has_one_each(game, result.ranks) and _has_one_each(game, result.scores)):
        fix = f"Give two lists, each with an int or a float within ±{MAX_SCORE:.0e} for each of the {game.seats} seats."
    elif list(result.ranks) != (ranks := ranks_by([-rank for rank in result.ranks])):
        fix = "The best rank is 1, and a tie skips the next, as in [1, 1, 3]. ranks_by(scores) gives such ranks."
    elif not (isinstance(result.reason, str) and result.reason):
        fix = "Give the reason as text, or leave it out."
    else:
        # This makes plain numbers of booleans and of NumPy's floats.
        scores: list[Any] = [int(each) if isinstance(each, int) else float(each) for each in result.scores]
        return Result(ranks, scores, result.reason)
    raise wrong_return(game, "result", result, fix)


def _has_one_each(game: Game[Any], numbers: Any) -> bool:
    return (
        isinstance(numbers, list | tuple)
        and len(numbers) == game.seats
        and all(isinstance(number, int | float) and abs(number) <= MAX_SCORE for number in numbers)
    )


def outputs(game: Game[Any]) -> dict[str, Json]:
    """All that a game tells anyone, under the name of the member that tells it."""
    seats, result = range(game.seats), game.result()
    checked_seats(game, "to_move", game.to_move())
    if not isinstance(drawing := game.draw(), str):
        raise wrong_return(game, "draw", drawing, "Return the position as text, or choose another name.")
    return {
        "turn": game.turn,
        "setup": [game.setup(seat) for seat in seats],
        "observe": [game.observe(seat) for seat in seats],
        "to_move": game.to_move(),
        "playing": game.playing(),
        "result": [result.ranks, result.scores, result.reason],
        "frame": game.frame(),
        "draw": drawing,
        "integer_state": game.integer_state(),
    }


def snapshot(game: Game[Any]) -> dict[str, bytes]:
    """The outputs as JSON, which later steps cannot change."""
    return {member: encoded(game, member, value) for member, value in outputs(game).items()}


def first_difference(one: dict[str, Any], other: dict[str, Any]) -> str:
    """The first member in which two snapshots differ, or empty text."""
    return next((member for member in {**one, **other} if one.get(member) != other.get(member)), "")
