"""A reader for the games that `arena rate` rates. It refuses a table that would give a wrong rating."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from arena.analysis.player_names import PlayerNames
from arena.analysis.result_cells import Sides, parse_numbers, parse_score, score_by_name
from arena.analysis.result_columns import USAGE, Columns
from arena.csv_table import CsvTable, label, quote
from arena.errors import InputError

MAX_PLAYERS_IN_MATCH = 200
_SPLIT_DRAW = (
    "0,5 may be a draw, or a loss and then a 5. Write draws as 0.5, name each column, and put the score last."
)


class Match(NamedTuple):
    players: Sequence[str]
    merits: Sequence[float]
    """The player with the higher merit did better."""
    seed: Hashable = None
    """Matches with the same seed are one observation. With None, a match is one of its own."""
    start: Hashable = None
    """Matches with the same start and `ending` may be repeats. With None, a match repeats no other."""
    ending: Hashable = None


class ResultsReader:
    def __init__(self, table: CsvTable, columns: Columns, *, skip_invalid: bool = False) -> None:
        self._table, self._columns, self._skip_invalid = table, columns, skip_invalid
        self._at = {option: table.find(names, USAGE) for option, names in vars(columns).items()}
        self._players_at = self._at["winner"] + self._at["loser"] if columns.loser else self._at["players"]
        self._result_at = table.find(columns.result, USAGE)
        self._sides = (
            Sides([table.header[at] for at in self._players_at]) if self._has_winner_column else None
        )
        self._names, self._by_side = PlayerNames(table), False
        self._skipped, self._first_skipped = 0, ""
        table.select(columns.names, self._looks_like_result)

    @property
    def _has_winner_column(self) -> bool:
        return bool(self._columns.winner and self._columns.players)

    def read(self) -> list[Match]:
        if self._sides:
            self._by_side = self._winners_are_sides(self._sides)
        matches = self._join_seats() if self._columns.match else [match for _, match in self._rows()]
        if not matches:
            raise InputError(
                f"has no games below its header. {self._first_skipped or 'Add a row for each game.'}",
                file=self._table.path,
            )
        return matches

    def warnings(self) -> list[str]:
        return (
            [f"Invalid rows left out: {self._skipped:,}. The first is {self._first_skipped}"]
            if self._skipped
            else []
        )

    def _rows(self) -> Iterator[tuple[list[str], Match]]:
        table, score_at = self._table, self._at["score"]
        for row in (
            _without_split_draws(table, *score_at) if score_at and table.delimiter == "," else table.rows()
        ):
            if missing := [at for at in table.positions if not row[at]]:
                self._refuse(
                    f"{table.header[missing[0]]} is missing. Fill it in, or delete the row if it is a total or a "
                    f"note, and separate the cells with {table.delimiter!r} as the header does."
                )
                continue
            players = tuple(self._names[row[at]] for at in self._players_at)
            if (merits := self._merits(row)) is None:
                self._refuse(self._unreadable(row))
            elif len(set(players)) < len(players):
                self._refuse(
                    f"{quote(max(players, key=players.count))} plays itself. Correct a name, or delete the row."
                )
            else:
                self._check_other_score(row, merits)
                yield row, Match(players, merits, tuple(row[at] for at in self._at["seed"]) or None)

    def _refuse(self, problem: str, line: int | None = None) -> None:
        if not self._skip_invalid:
            raise self._table.error(f"{problem} --skip-invalid leaves out all such rows.", line)
        self._skipped += 1
        self._first_skipped = self._first_skipped or f"line {line or self._table.line}: {problem}"

    def _merits(self, row: list[str]) -> Sequence[float] | None:
        columns, cells = self._columns, tuple(row[at] for at in self._result_at)
        if columns.loser:
            return 1, 0
        if columns.points or columns.rank:
            thousands = ",." if self._table.delimiter == ";" else ","
            numbers = parse_numbers(cells, len(self._players_at), thousands=thousands)
            return [-number for number in numbers] if numbers and columns.rank else numbers
        if not self._sides:
            score = parse_score(*cells)
        elif self._by_side:
            score = self._sides.score(*cells)
        else:
            score = score_by_name(*(row[at] for at in self._players_at + self._result_at))
        return None if score is None else (score, 1 - score)

    def _unreadable(self, row: list[str]) -> str:
        cells = " and ".join(quote(row[at]) for at in self._result_at)
        first, second, *_ = [self._table.header[at] for at in self._players_at] * 2
        if self._columns.score:
            return (
                f"{cells} is not the score of one game. Write 1, 0.5 or 0 for the result of {first}. 1-0, 1/2-1/2 "
                "and 0-1 also do, but a spreadsheet may turn those into dates. For point totals, use --points."
            )
        if self._sides:
            kind = (
                f"a side, such as {first} or {second}" if self._by_side else "one of this row's two players"
            )
            return (
                f"the winner {cells} is not {kind}, nor tie or draw. For a result such as 1-0, use --score."
            )
        return f"{cells} must be a number for each player, without a unit or a mark between thousands."

    def _looks_like_result(self, row: list[str]) -> bool:
        if not all(row[at] for at in self._table.positions):
            return False
        if self._columns.loser:  # Any two cells may be names, also those of a title.
            return self._table.width >= len(self._table.header)
        by_side = self._sides and self._sides.score(row[self._result_at[0]])
        return by_side is not None or self._merits(row) is not None

    def _winners_are_sides(self, sides: Sides) -> bool:
        """Decide for the whole table, as a player may have the name of a side, such as `a` or `1`."""
        places = self._players_at + self._result_at
        by_side = sides.are_used_in([row[at] for at in places] for row in self._table.rows())
        if by_side is None:
            raise InputError(
                f"the column {self._columns.winner[0]!r} may hold names or sides, and the ratings would differ. "
                "Write first or second in it, or rename the players.",
                file=self._table.path,
            )
        return by_side

    def _check_other_score(self, row: list[str], merits: Sequence[float]) -> None:
        """Goals of 0 and 1 must not pass for results."""
        labels = self._table.labels
        if [labels[at] for at in self._at["score"]] == [label("score_a")] and label("score_b") in labels:
            other = row[labels.index(label("score_b"))]
            if other and parse_score(other) != merits[1]:
                raise self._table.error(
                    f"score_a is {quote(row[self._result_at[0]])}, but score_b is {quote(other)}. If these are point "
                    "totals, use --points score_a,score_b. If score_a is the result, remove the column score_b."
                )

    def _join_seats(self) -> list[Match]:
        seats, lines = defaultdict[tuple[str, ...], dict[str, Match]](dict), dict[tuple[str, ...], int]()
        for row, seat in self._rows():
            key, (player,) = tuple(normalize("NFC", row[at]) for at in self._at["match"]), seat.players
            lines.setdefault(key, self._table.line)
            if player in seats[key] or len(seats[key]) == MAX_PLAYERS_IN_MATCH:
                problem = (
                    f"{quote(player)} twice"
                    if player in seats[key]
                    else f"over {MAX_PLAYERS_IN_MATCH} players"
                )
                raise self._table.error(
                    f"the match that begins on line {lines[key]} has {problem}. --match must name enough columns "
                    "to tell all matches apart, as in --match season,round."
                )
            seats[key][player] = seat
        matches = []
        for key, players in seats.items():
            if len(players) == 1:
                self._refuse(
                    "no other row belongs to this match. Add its opponents, or check --match.", lines[key]
                )
            else:
                first, *_ = rows = list(players.values())
                matches.append(Match(list(players), [seat.merits[0] for seat in rows], first.seed))
        return matches


def _without_split_draws(table: CsvTable, at: int) -> Iterator[list[str]]:
    """Yield the rows, but refuse a bare 0,5, which may be a draw written with a decimal comma.

    It is a loss and then a 5 only if the rows are equally wide, and another row shows that commas never mark decimals.
    """
    widths, doubtful_line, has_no_decimal_commas = set(), None, False
    for row in table.rows():
        widths.add(table.width)
        score, following = row[at], "".join(row[at + 1 : at + 2])
        if score == "0" and following.rstrip("0") == "5":
            if table.width > len(table.labels) or not table.labels[at + 1]:
                raise table.error(_SPLIT_DRAW)
            # Read as a draw, the row would still have both players.
            if table.width - 1 > max(table.positions):
                doubtful_line = doubtful_line or table.line
        elif parse_score(score) == 0.5 or (
            following.isdigit() and parse_score(f"{score},{following}") is None
        ):
            has_no_decimal_commas = True
        yield row
    if doubtful_line and not (len(widths) == 1 and has_no_decimal_commas):
        raise table.error(_SPLIT_DRAW, doubtful_line)
