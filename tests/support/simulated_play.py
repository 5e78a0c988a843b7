"""Plays a format with made-up results: each bot has a true rating, and luck does the rest."""

import math
from random import Random

from arena.formats.base import DONE, FormatSetup, MapKey, Outcome, Pairing
from arena.games.interface import ranks_by


def setup_of(bots, rounds, seats=(2,), seed=0, **more):
    maps = [MapKey(f"map {number}", count) for number, count in enumerate(seats)]
    return FormatSetup("game", seed, rounds, maps, list(bots), **more)


def by_rating(elo):
    """Gumbel noise makes duels follow the Elo model. A pairing always has the same result."""

    def result(pairing):
        dice = Random(repr((pairing.seed, [elo[bot] for bot in pairing.bots])))
        merits = [elo[bot] * math.log(10) / 400 - math.log(dice.expovariate(1)) for bot in pairing.bots]
        return Outcome(ranks_by(merits), merits, ["ok"] * len(merits), pairing.seed, dice.getrandbits(60))

    return result


def play(format, result, in_flight=1):
    """Return each pairing with its result. The format is asked for up to `in_flight` before it hears one."""
    played, heard = [], 0
    while (pairing := format.next()) is not DONE:
        if isinstance(pairing, Pairing):
            played.append((pairing, result(pairing)))
        if not isinstance(pairing, Pairing) or len(played) - heard >= in_flight:
            format.record(*played[heard])
            heard += 1
    return played
