"""Which columns of a table hold the players and the result, as the options of `arena rate` say."""

from dataclasses import dataclass, fields

from arena.csv_table import label
from arena.errors import InputError

USAGE = """Say which columns to read, in one of these ways:
  --players A,B --winner W    W has the winner's name or side, or tie or draw
  --winner W --loser L        the winner's and the loser's name
  --players A,B --points P,Q  their totals, or one column with both, as in 2-1
  --players A,B --score S     the result of A: 1, 0.5, 0, 1-0, 1/2-1/2 or 0-1
  --match M --players A --rank R   a row for each seat; or --points P for --rank"""


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Each field is an option, with the names of its columns. Empty ones were not given."""

    match: tuple[str, ...] = ()
    seed: tuple[str, ...] = ()
    players: tuple[str, ...] = ()
    winner: tuple[str, ...] = ()
    loser: tuple[str, ...] = ()
    points: tuple[str, ...] = ()
    rank: tuple[str, ...] = ()
    score: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [name for field in fields(self) for name in getattr(self, field.name)]

    @property
    def result(self) -> tuple[str, ...]:
        return self.winner + self.points + self.rank + self.score

    def completed(self) -> "Columns":
        """Fill in the defaults, and refuse options that do not describe one kind of table."""
        defaults: dict[str, tuple[str, ...]] = {}
        if not self.players and not self.loser:
            defaults["players"] = ("player_a", "player_b")
        if not self.result and not self.loser:
            defaults["score"] = ("score_a",)
        columns = Columns(**vars(self) | defaults)
        if not columns._fit_together():
            given = " ".join(f"--{option} {','.join(names)}" for option, names in vars(self).items() if names)
            raise InputError(f"{given} does not describe a table. {USAGE}")
        labels = [label(name) for name in columns.players + columns.loser + columns.result]
        if twice := [name for name in columns.names if labels.count(label(name)) > 1]:
            raise InputError(f"the column {twice[0]!r} is named twice. {USAGE}")
        return columns

    def _fit_together(self) -> bool:
        players, numbers = len(self.players), len(self.points + self.rank)
        if sum(map(bool, (self.winner, self.points, self.rank, self.score))) != 1:
            return False
        if self.loser:
            return len(self.winner) == len(self.loser) == 1 and not (self.players or self.match)
        if self.match:
            return players == numbers == 1
        return players == numbers > 1 or (players == 2 and len(self.result) == 1 and not self.rank)
