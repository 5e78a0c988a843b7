"""What works on many matches at once, held against plain loops."""

import io
import random
from collections import Counter, defaultdict
from itertools import product

import pytest
from tallies import add_match

from arena.analysis.match_list import BATCH
from arena.analysis.summary import EventSummary
from arena.analysis.tables import Table
from arena.games.interface import TURN_LIMIT
from arena.match.spec import Fault, Limits, SeatResult
from arena.stats.tally import Tally
from arena.store.schema import PlannedBot, PlannedEvent, StoredMatch
from arena.views.files.export import write_csv
from arena.views.html.addresses import ALL, FAULTS, Listing, bot_key
from arena.views.html.listings import MatchIndex, listings_of
from arena.views.text.tables import show_table

NAMES = ["d", "a", "c", "b", "idle"]


class MadeUpStore:
    """Its boards have these seat counts. A bot may fill several seats."""

    def __init__(self, sizes):
        dice = random.Random(0)
        self.matches = [self._match(number, sizes, dice) for number in range(2 * BATCH + 77)]
        bots = [PlannedBot(name, "v1", {}, Limits(1, 1, 1), "") for name in NAMES]
        self.plan = PlannedEvent("cup", "tron", "", len(self.matches), None, list(map(str, sizes)), bots)

    def _match(self, number, sizes, dice):
        board, seats = number // 7 % len(sizes), []
        for name in dice.choices(NAMES[:-1], k=sizes[board]):
            times = dice.choice([(None, None), (dice.random(), dice.uniform(1, 9))])
            status = dice.choices(["ok", "crash", "timeout"], [30, 1, 1])[0]
            words = [f"said in {number}" * (dice.random() < 0.01) for _ in range(2)]
            seats.append(
                SeatResult(name, "v1", dice.randint(1, 3), dice.randrange(99), status, *times, *words)
            )
        reason, hashes = dice.choice([TURN_LIMIT, "crash"]), (dice.randrange(-99, 99), dice.randrange(2))
        return StoredMatch(f"m{number}", board, number // 7, dice.randrange(9), reason, *hashes, seats)

    def current_matches(self, _event):
        return iter(self.matches)

    def faults(self, match_id):
        seats = self.matches[int(match_id[1:])].seats
        return [Fault(index, seat.status, 1, "") for index, seat in enumerate(seats) if seat.status != "ok"]


@pytest.fixture(scope="module", params=[[1, 1], [2], [4, 2, 3, 2]], ids=str)
def summarised(request):
    store = MadeUpStore(request.param)
    return store.matches, EventSummary(store, 0, store.plan)


def test_standings_are_those_of_one_match_at_a_time(summarised):
    matches, event = summarised
    tally = Tally(NAMES)
    for match in matches:
        columns = zip(*((seat.bot, seat.rank, seat.score) for seat in match.seats), strict=True)
        add_match(tally, match.seed, *columns, start=match.start_hash, moves=match.moves_hash)
    assert event.standings == tally.standings()
    assert (event.played, list(event.matches)) == (len(matches), matches)


@pytest.mark.parametrize("bot", NAMES)
def test_bot_stats(summarised, bot):
    matches, event = summarised
    own = [
        (match, index, seat) for match in matches for index, seat in enumerate(match.seats) if seat.bot == bot
    ]
    scores = defaultdict(lambda: (0, 0))
    for match, index, seat in own:
        size, rivals = len(match.seats), [other.rank for other in match.seats if other.bot != bot]
        points = sum((seat.rank < rank) + (seat.rank == rank) / 2 for rank in rivals)
        points, stake = (seat.score, 1) if size == 1 else (points / (size - 1), len(rivals) / (size - 1))
        for key in (match.board, (size, index)):
            scores[key] = scores[key][0] + points, scores[key][1] + stake
    timed = [(seat, match.turns or 1) for match, _, seat in own if seat.mean_ms is not None]
    faulty = [(seat.status, match.id, index) for match, index, seat in own if seat.status != "ok"]

    stats = event.bot_stats[bot]
    assert stats.by_map | stats.by_seat == scores
    assert stats.turn_ms == pytest.approx(
        (sum(seat.mean_ms * turns for seat, turns in timed), sum(turns for _, turns in timed))
    )
    assert stats.max_ms == max((seat.max_ms for seat, _ in timed), default=0)
    assert stats.at_turn_limit == len({match.id for match, _, _ in own if match.reason == TURN_LIMIT})
    assert stats.faults == Counter(status for status, _, _ in faulty)
    first_faults = {status: (match_id, index) for status, match_id, index in reversed(faulty)}
    assert {status: (each.match, each.fault.seat) for status, each in stats.examples.items()} == first_faults
    assert stats.stray == next((seat.stray for *_, seat in own if seat.stray), "")
    assert stats.restart == next((seat.restart for *_, seat in own if seat.restart), "")


def test_the_index_finds_each_lists_matches(summarised):
    matches, event = summarised
    lists = defaultdict(list)
    for match in matches:
        for listing in listings_of(0, match):
            lists[listing].append(match)
    index, keys = MatchIndex(event.matches), list(map(bot_key, NAMES))
    for bot, which in product(keys, [*keys, ALL, FAULTS]):
        listing = Listing(0, bot, which)
        assert list(event.matches.pick(index.positions(listing))) == lists[listing]


def test_the_bytes_of_a_csv_table():
    rows = [
        ("=1", 3.0, "=a,b", None),
        (" ë", -0.0, 'a"b', 10**30),
        ("\rx", 1e-07, "a\r", 0.1 + 0.2),
        ("", 7, "\n", 1e16),
    ]
    write_csv(
        Table({"bot": str, "score": float, "bound": str, "elo": float}, iter(rows)), file := io.StringIO()
    )
    assert file.getvalue() == (
        "bot,score,bound,elo\n"
        '\'=1,3.0,"=a,b",\n'
        f' ë,-0.0,"a""b",{10**30}\n'
        '"\'\rx",1e-07,"a\r",0.30000000000000004\n'
        ',7,"\n",1e+16\n'
    )


def test_a_table_lines_up_wide_letters_and_keeps_each_row_on_its_line(capsys):
    show_table("Cup\nof two", ["Bot", "Elo", "Note"], [["日本語", 7, "a\nb"], ["x", 1500, ""]], left=[0, 2])
    assert capsys.readouterr().out.split("\n") == [
        *("Cup", "of two", "Bot      Elo  Note", "─" * 18),
        *("日本語     7  a b", "x       1500", "", ""),
    ]
