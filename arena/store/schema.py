"""What arena.sqlite holds. A change here needs a higher `FORMAT` and a migration from each released one."""

from typing import Any, NamedTuple

from msgspec import Struct

from arena.match.spec import Limits, SeatResult
from arena.stats.param_range import SearchTerms

FORMAT = 3
APPLICATION_ID = 0x4152454E  # "AREN"

FORMAT_1 = f"""
BEGIN;
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    map_hash TEXT NOT NULL,
    round INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    turns INTEGER NOT NULL,
    reason TEXT NOT NULL,
    start_hash INTEGER NOT NULL,
    moves_hash INTEGER NOT NULL,
    seats TEXT NOT NULL  -- JSON: a SeatResult for each seat
);
CREATE TABLE replays (match INTEGER PRIMARY KEY REFERENCES matches, replay BLOB NOT NULL);
CREATE TABLE faults (match INTEGER PRIMARY KEY REFERENCES matches, faults TEXT NOT NULL);  -- JSON: Faults

-- The tournament file as last run, and its matches in order of play. Readers need no schedule.
CREATE TABLE plan (only INTEGER PRIMARY KEY CHECK (only = 1), plan TEXT NOT NULL);  -- JSON: a Plan
CREATE TABLE current_matches (
    event INTEGER NOT NULL,
    round INTEGER NOT NULL,
    board INTEGER NOT NULL,
    id TEXT NOT NULL,
    match INTEGER NOT NULL REFERENCES matches,
    PRIMARY KEY (event, round, board, id)
) WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
COMMIT;
"""

FORMAT_2 = """
BEGIN;
-- What each version of a bot consists of and has used. `name` holds the bytes of a file's name.
CREATE TABLE version_facts (
    code TEXT NOT NULL,
    kind TEXT NOT NULL,
    name BLOB NOT NULL,
    state TEXT NOT NULL
);
ALTER TABLE matches ADD COLUMN facts TEXT;  -- JSON: the game's facts. NULL for a match stored in format 1.
PRAGMA user_version = 2;
COMMIT;
"""

FORMAT_3 = """
BEGIN;
-- The leaderboards after each run that changed them.
CREATE TABLE history (time INTEGER PRIMARY KEY, lines TEXT NOT NULL);  -- Unix time; JSON: HistoryLines
PRAGMA user_version = 3;
COMMIT;
"""

MIGRATIONS = [FORMAT_1, FORMAT_2, FORMAT_3]
"""Each script takes a store to the next format, beginning with an empty file. Readers change nothing."""


class PlannedRevision(Struct, frozen=True):
    name: str
    commit: str
    time: int
    """The commit's Unix time."""


class PlannedBot(Struct, frozen=True):
    name: str
    version: str
    params: dict[str, Any]
    limits: Limits
    absence: str
    lineage: str = ""
    """The name of the bot that this is a version of."""
    revision: PlannedRevision | None = None
    """None for a bot in the working tree, or a built-in one."""
    grid: list[str] = []
    """The params that its entry's `grid` varies."""
    identity: str = ""
    """What stands for its name in match ids, if not the name itself."""
    note: str = ""
    """What was chosen for it without asking. This may name its files, so it is never published."""
    late: bool | None = None
    """Whether it was handed in late, or None if that is not known."""


class PlannedStudent(Struct, frozen=True):
    """A row of a roster. Nothing in it is ever published."""

    cells: list[str]
    label: str
    """The student's name and id, for messages."""
    identity: str
    """That of the student's bot. It is empty if there is none, and then `note` says why."""
    note: str


class PlannedRoster(Struct, frozen=True):
    columns: list[str]
    students: list[PlannedStudent]


class PlannedTest(Struct, frozen=True):
    """The terms of an event that is a regression test of its first bot against its second."""

    mode: str
    seed: int
    elo: tuple[float, float]
    """The new version's lead under each of the two hypotheses."""
    llr: tuple[float, float]
    """The lower and the upper bound of the log-likelihood ratio."""
    max_pairs: int
    spellings: dict[str, str]
    """How each bot is named on a command line. With `options` and `limits`, that repeats a match."""
    options: dict[str, Any]
    limits: dict[str, int]
    halt: str = ""
    """Why play ended, if the test itself had not stopped."""
    sandbox: bool = False
    protocol: str | None = None
    framework: str | None = None
    names_in_ids: bool = True
    """Whether its matches' ids depend on the bots' names, as they did in the first release."""
    opponents: int = 0
    """This many of the event's bots, from the third on, are a pool that both versions play."""
    fail_on_new_fault: bool = False
    flaw: str = ""
    """Why a version from git is not the bot of its revision."""
    shared: str = ""
    """The files that both versions get as they are today, and that may have changed."""
    warnings: list[str] = []
    """Those of the whole run, from finding the bots onwards."""
    positions: list[str] = []
    """Those of the event's `maps` that are positions."""


class PlannedTuning(Struct, frozen=True):
    """The terms of an event that tunes a bot. That bot is the event's first four, in the order of `ROLES`."""

    bot: str
    terms: SearchTerms
    guessed: list[str] = []
    """The params that start in the middle of their range, since the bot names no value for them."""


class PlannedPlace(Struct, frozen=True):
    """A line of the standings of a Swiss."""

    place: int
    bot: str
    points: float
    buchholz: float


class PlannedTie(Struct, frozen=True):
    stage: int
    points: dict[str, float]
    """The points of its two bots, or of the one that has a bye."""
    winner: str
    """It is empty while the tie is being played."""
    matches: list[str]

    @property
    def is_won_by_seeding(self) -> bool:
        return bool(self.winner) and len(set(self.points.values())) < len(self.points)


class PlannedEvent(Struct, frozen=True):
    name: str
    game: str
    fingerprint: str
    total: int
    """The number of its matches, played or not."""
    anchor: str | None
    maps: list[str]
    """The names of the maps, by their number."""
    bots: list[PlannedBot]
    test: PlannedTest | None = None
    tuning: PlannedTuning | None = None
    places: list[PlannedPlace] = []
    seeding: list[str] = []
    """The bots of its knockout or final, best first, once that has begun."""
    ties: list[PlannedTie] = []
    has_final: bool = False
    paired_by_results: bool = False
    rosters: list[PlannedRoster] = []
    path: str = ""
    """How a command line names the game, if it is a file. This is only ever shown, and never published."""
    referee: PlannedBot | None = None
    """The outside referee, if the game has one."""

    def final_matches(self) -> set[str]:
        """These count for no rating or score, or a final would cost its losers the figures that they are marked by."""
        return {match_id for tie in self.ties if self.has_final for match_id in tie.matches}

    @property
    def kind(self) -> str:
        return "regression test" if self.test else "tuning" if self.tuning else "tournament"


class Plan(Struct, frozen=True):
    name: str
    events: list[PlannedEvent]


class HistoryLine(Struct, frozen=True, array_like=True, gc=False):
    game: str
    """The event's name."""
    bot: str
    identity: str
    version: str
    rank: int | None
    elo: float | None
    score: float | None


class Group(NamedTuple):
    """The matches of one event in one round on one map."""

    event: int
    round: int
    map: int


class Member(NamedTuple):
    """A stored match that belongs to the plan. It is a row of `current_matches`."""

    event: int
    round: int
    map: int
    id: str
    row: int
    """The match's `number`."""


class FactRow(NamedTuple):
    """A row of `version_facts`."""

    code: str
    kind: str
    name: str
    state: str


class FoundMatch(NamedTuple):
    """What a format needs to know of a stored match."""

    row: int
    seats: list[SeatResult]
    start_hash: int
    moves_hash: int


class StoredMatch(Struct, frozen=True, array_like=True, gc=False):
    id: str
    board: int
    seed: int
    turns: int
    reason: str
    start_hash: int
    moves_hash: int
    seats: list[SeatResult]
    facts: str | None = "{}"
    """The facts stay JSON, which many matches share. Format 1 kept none."""
