"""How a match ended, in sentences. The reasons that results keep are codes, which each game puts into words."""

from collections import Counter
from collections.abc import Mapping, Sequence

from arena.analysis.played import PlayedMatch
from arena.errors import ArenaError
from arena.games.interface import FAULT, GAME_OVER, TURN_LIMIT
from arena.match.outside import REFEREED
from arena.match.referee import STOPPED
from arena.match.spec import SeatResult
from arena.registry import engine_for
from arena.views.escaping import printable

_LOSERS = "{losers}"
_FAULTS = {
    "timeout": "{} ran out of time.",
    "crash": "The process of {} died.",
    "illegal": "{} made an illegal move.",
    "protocol": "{} broke the protocol.",
    "memory": "{} used too much memory.",
    "absent": "{} did not play.",
    "error": "The referee reported an error of {}.",
}
_SHARED_ENDINGS = {
    TURN_LIMIT: "The turn limit was reached.",
    GAME_OVER: "",
    FAULT: "",
    STOPPED: "",
    REFEREED: "",
}


def describe_ending(match: PlayedMatch) -> str:
    """Say who won, when and why."""
    seats, when = match.seats, f" after {match.turns} turn{'' if match.turns == 1 else 's'}"
    if match.replay.ending.referee and not match.turns:
        when = ""
    leaders = [name for name, seat in zip(_names(seats), seats, strict=True) if seat.rank == 1]
    if match.reason == STOPPED:
        outcome = f"The match was stopped{when}."
    elif len(seats) == 1:
        outcome = f"{leaders[0]} had a score of {seats[0].score:,}{when}."
    else:
        outcome = f"{_listed(leaders)} {'won' if len(leaders) == 1 else 'drew'}{when}."
    return f"{outcome} {describe_cause(match.replay.start.game, match.reason, seats)}".rstrip()


def describe_cause(game: str, reason: str, seats: Sequence[SeatResult]) -> str:
    """Say which seats a fault took out, and then what the game's own rules did."""
    named = list(zip(_names(seats), seats, strict=True))
    sentences = [
        words.format(_listed(faulted))
        for status, words in _FAULTS.items()
        if (faulted := [name for name, seat in named if seat.status == status])
    ]
    has_winner = len(seats) > 1 and sum(seat.rank == 1 for seat in seats) == 1
    losers = [name for name, seat in named if seat.status == "ok" and not (has_winner and seat.rank == 1)]
    ending = _endings(game).get(reason, f'The game ended with "{reason}".')
    if losers or _LOSERS not in ending:
        sentences.append(ending.replace(_LOSERS, _listed(losers)))
    return printable(" ".join(sentences).rstrip())


def _endings(game: str) -> Mapping[str, str]:
    try:
        return {**_SHARED_ENDINGS, **engine_for(game).endings}
    except ArenaError:  # A store stays readable after its game's package is removed.
        return _SHARED_ENDINGS


def _names(seats: Sequence[SeatResult]) -> list[str]:
    counts = Counter(seat.bot for seat in seats)
    return [
        printable(seat.bot if counts[seat.bot] == 1 else f"{seat.bot} (seat {index})")
        for index, seat in enumerate(seats)
    ]


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
