"""The keys of a tournament file and of bot.yaml. `None` means that the key was left out."""

from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from msgspec import Meta, Struct, field, structs

from arena.config.document import ANY_CASE
from arena.limits import MAX_MS, MAX_ROUNDS, MAX_SEATS
from arena.match.spec import OnFault

Command: TypeAlias = str | list[str]
Platform: TypeAlias = Literal["canvas", "moodle"]


class LimitSettings(Struct, kw_only=True):
    turn_ms: Annotated[int, Meta(ge=1, le=MAX_MS)] | None = None
    bank_ms: Annotated[int, Meta(ge=0, le=MAX_MS)] | None = None
    start_ms: Annotated[int, Meta(ge=1, le=MAX_MS)] | None = None
    memory_mb: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    ponder: bool | None = None


class BotFile(Struct, kw_only=True):
    command: Command | None = None
    build: Command | None = None
    python: str | None = None
    requirements: list[str] | None = None
    env: dict[str, str] | None = None
    protocol: str | None = None
    framework: str | None = None
    files: list[str] | None = None
    params: dict[str, Any] | None = None


class BotEntry(BotFile, kw_only=True):
    name: str | None = None
    path: str | None = None
    rev: str | None = None
    revs: list[str] | None = None
    platform: Platform | None = field(default=None, name="from")
    roster: str | None = None
    builtin: str | None = None
    grid: dict[str, list[Any]] | None = None
    challenger: bool = False
    limits: LimitSettings | None = None
    reuse: bool | None = None

    @property
    def is_builtin(self) -> bool:
        return not self.path and self.command is None


class FinalSettings(Struct, kw_only=True):
    top: Annotated[int, Meta(ge=2, le=10**6)] | None = None
    pairs: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] | None = None


class GameEntry(Struct, kw_only=True):
    name: str | None = None
    game: str | None = None
    seed: int | None = None
    rounds: Annotated[int, Meta(ge=1, le=10**12)] | None = None
    format: str | None = None
    final: FinalSettings | None = None
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] | None = None
    maps: list[str] | None = None
    positions: list[str] | None = None
    options: Annotated[dict[str, Any], ANY_CASE] | None = None
    limits: LimitSettings | None = None
    on_fault: OnFault | None = None
    reuse: bool | None = None
    anchor: str | None = None
    bots: list[str | BotEntry] | None = None


class TournamentFile(GameEntry, kw_only=True):
    games: list[str | GameEntry] | None = None
    sandbox: bool = False


StructT = TypeVar("StructT", bound=Struct)


def overlay(base: StructT, over: Struct | None) -> StructT:
    """`base` with the keys that `over` sets. Mappings such as limits and params merge key by key."""
    changes = {}
    for key, old in structs.asdict(base).items():
        new = getattr(over, key, None)
        if isinstance(old, dict) and new:
            changes[key] = old | new
        elif isinstance(old, Struct):
            changes[key] = overlay(old, new)
        elif new is not None:
            changes[key] = new
    return structs.replace(base, **changes)
