from typing import Annotated, ClassVar

from msgspec import Meta

from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, Options, Result, ranks_by


class ConnectFourOptions(Options, frozen=True, kw_only=True):
    width: Annotated[int, Meta(ge=4, le=20)] = 7
    height: Annotated[int, Meta(ge=4, le=20)] = 6


def open_columns(columns, height):
    return [x for x, column in enumerate(columns) if len(column) < height]


def wins(columns, x, seat):
    """Whether a disc dropped into column x would make four in a row."""

    def run(dx, dy):
        a, b, length = x + dx, len(columns[x]) + dy, 0
        while 0 <= a < len(columns) and 0 <= b < len(columns[a]) and columns[a][b] == seat:
            a, b, length = a + dx, b + dy, length + 1
        return length

    return any(run(dx, dy) + run(-dx, -dy) >= 3 for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)))


def _top_disc_wins(columns, x):
    *below, seat = columns[x]
    return wins([*columns[:x], below, *columns[x + 1 :]], x, seat)


class ConnectFour(Game[ConnectFourOptions]):
    """Drop discs in turn; four in a row wins"""

    rules_version = 1
    options_type = ConnectFourOptions
    presets: ClassVar = {"classic": {}, "small": {"width": 5, "height": 4}}
    endings: ClassVar = {
        "four in a row": "Four discs were in a row.",
        "full board": "The board was full.",
        "forfeit": "",
    }
    spaces = "connect_four.spaces:ConnectFourSpaces"

    def __init__(self, **match):
        super().__init__(**match)
        self.columns = [
            [] for _ in range(self.options.width)
        ]  # A column lists its discs' seats, bottom first.
        self.scores = [0, 0]
        self.reason = IN_PROGRESS

    @classmethod
    def _rebuild(cls, setup, observation, *, seat, seed, memory, played):
        game = cls.create(seed=seed, **setup)
        game.columns = [column[:] for column in observation["columns"]]
        game.turn = sum(map(len, game.columns))
        game._end_if_over([x for x, column in enumerate(game.columns) if column])
        return game

    def setup(self, seat):
        options = self.options
        return {"width": options.width, "height": options.height, "max_turns": options.max_turns}

    def to_move(self):
        return [self.turn % 2] if self.reason == IN_PROGRESS else []

    def playing(self):
        return [0, 1] if self.reason == IN_PROGRESS else []

    def observe(self, seat):
        return {"columns": [column[:] for column in self.columns]}

    def _step(self, actions, dropped):
        seat = (self.turn - 1) % 2
        x, legal = actions.get(seat), open_columns(self.columns, self.options.height)
        if seat in dropped:
            self._drop(dropped)
            return {}
        if type(x) is not int or x not in legal:
            self._drop([seat])
            return {seat: f"{x!r:.40} is no open column. Answer one of {legal}."}
        self.columns[x].append(seat)
        self._end_if_over([x])
        return {}

    def _end_if_over(self, last_columns):
        """The last disc is at the top of one of these columns."""
        if any(_top_disc_wins(self.columns, x) for x in last_columns):
            self.scores[(self.turn - 1) % 2], self.reason = 1, "four in a row"
        elif not open_columns(self.columns, self.options.height):
            self.reason = "full board"
        elif self.turn == self.options.max_turns:
            self.reason = TURN_LIMIT

    def _drop(self, seats):
        self.scores, self.reason = [int(seat not in seats) for seat in (0, 1)], "forfeit"

    def result(self):
        return Result(ranks_by(self.scores), self.scores[:], self.reason)

    def sample_action(self, seat, rng):
        return rng.choice(open_columns(self.columns, self.options.height))

    def frame(self):
        return {**self.setup(0), **self.observe(0)}

    def draw(self):
        marks = [
            "".join("XO"[seat] for seat in column).ljust(self.options.height, ".") for column in self.columns
        ]
        return "\n".join(" ".join(row) for row in reversed(list(zip(*marks, strict=True))))

    def integer_state(self):
        return [self.turn, self.scores[:], self.observe(0)["columns"]]

    def facts(self):
        return {"width": self.options.width, "height": self.options.height}
