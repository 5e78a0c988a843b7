"""The win table: what each two bots did against each other."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import asdict

from arena.stats.arrays import number_rows, sum_by
from arena.stats.evidence import Meetings
from arena.stats.head_to_head import HeadToHead, head_to_head
from arena.stats.records import Pairing

MEANS_OF_TWO_GAMES = np.linspace(0, 1, 5)


def list_pairings(names: Sequence[str], meetings: Meetings) -> list[Pairing]:
    pairings = []
    for first, second, (losses, draws, wins), figures in zip(
        meetings.first.tolist(),
        meetings.second.tolist(),
        meetings.outcomes.tolist(),
        _figures(meetings),
        strict=True,
    ):
        pairings.append(_pairing(names[first], names[second], wins, draws, losses, figures))
        pairings.append(_pairing(names[second], names[first], losses, draws, wins, figures.mirrored()))
    return sorted(pairings, key=lambda pairing: (pairing.bot, pairing.opponent))


def _pairing(bot: str, opponent: str, wins: int, draws: int, losses: int, figures: HeadToHead) -> Pairing:
    score = (wins + draws / 2) / (wins + draws + losses)
    return Pairing(
        bot=bot, opponent=opponent, wins=wins, draws=draws, losses=losses, score=score, **asdict(figures)
    )


def _figures(meetings: Meetings) -> list[HeadToHead]:
    """A pair's cells are the usual five (three for single games), and any other mean that a seed gave it."""
    pairs = len(meetings.first)
    usual_pair, usual_cell = np.nonzero(~meetings.single[:, None] | [True, False, True, False, True])
    means, mean_number = np.unique(
        np.concatenate([meetings.mean, MEANS_OF_TWO_GAMES[usual_cell]]), return_inverse=True
    )
    keys, (seeds,) = sum_by(
        np.concatenate([meetings.pair, usual_pair]) * len(means) + mean_number,
        np.concatenate([meetings.seeds, np.zeros(len(usual_pair))]),
    )
    pair, mean_number = np.divmod(keys, len(means))

    # Pairs with equally many cells make a rectangle, which is solved in one go.
    widths = np.bincount(pair, minlength=pairs)
    figures: dict[int, HeadToHead] = {}
    for width in np.unique(widths):
        cells = np.flatnonzero(widths[pair] == width).reshape(-1, width)
        # With many bots and few rounds, most pairs have the same results as some other.
        results = number_rows([*seeds[cells].astype(np.int64).T, *mean_number[cells].T])
        distinct = cells[np.unique(results, return_index=True)[1]]
        # Stored column by column, because numpy is slow to sum along a short contiguous axis.
        counts, values = np.asfortranarray(seeds[distinct]), np.asfortranarray(means[mean_number[distinct]])
        solved = head_to_head(counts, values=values)
        figures.update(
            zip(pair[cells[:, 0]].tolist(), [solved[each] for each in results.tolist()], strict=True)
        )
    return [figures[number] for number in range(pairs)]
