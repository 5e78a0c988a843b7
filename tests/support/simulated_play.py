"""Plays a format with made-up results: each bot has a true rating, and luck does the rest."""

import math
from random import Random
from statistics import fmean, linear_regression

from arena.formats.base import DONE, FormatSetup, MapKey, Outcome, Pairing
from arena.formats.ratings import Ratings
from arena.games.interface import ranks_by


def setup_of(bots, rounds, seats=(2,), seed=0, **more):
    maps = [MapKey(f"map {number}", count) for number, count in enumerate(seats)]
    return FormatSetup("game", seed, rounds, maps, list(bots), **more)


def by_rating(elo, *, seatings_alike=False):
    """Gumbel noise makes duels follow the Elo model. A pairing always has the same result, whatever the names."""

    def result(pairing):
        ratings = [elo[bot] for bot in pairing.bots]
        order = sorted(ratings) if seatings_alike else ratings
        dice = Random(repr((pairing.seed, order)))
        luck = {rating: -math.log(dice.expovariate(1)) for rating in order}
        merits = [rating * math.log(10) / 400 + luck[rating] for rating in ratings]
        return Outcome(ranks_by(merits), merits, ["ok"] * len(merits), pairing.seed, dice.getrandbits(60))

    return result


def leaderboard_of(elo, played, *, paired_by_results):
    ratings = Ratings(list(elo), paired_by_results=paired_by_results)
    ratings.add(played)
    return ratings.leaderboard()


def rank_error(elo, rows):
    true_order = sorted(elo, key=elo.get, reverse=True)
    return fmean(abs(at - true_order.index(row.bot)) for at, row in enumerate(rows))


def intervals_hold(elo, rows):
    """For each interval, whether it holds the bot's true rating. Both are centred on the bots without a bound."""
    shift = fmean(row.elo - elo[row.bot] for row in [row for row in rows if not row.bound] or rows)
    return [
        (row.bound == "upper" or row.elo_low <= elo[row.bot] + shift)
        and (row.bound == "lower" or elo[row.bot] + shift <= row.elo_high)
        for row in rows
        if row.elo_low is not None
    ]


def stretch(elo, rows):
    """The slope of the ratings against the truth."""
    return linear_regression([elo[row.bot] for row in rows], [row.elo for row in rows]).slope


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
