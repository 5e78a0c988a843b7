"""A worker plays its first matches of another's game again from their replays, to find one that cannot be replayed."""

from collections import Counter
from typing import Any

from msgspec.structs import replace

from arena.engines.blame import SEED_FIX, is_own
from arena.game_file import load_engine
from arena.games.interface import Game
from arena.match.replay import Replay
from arena.match.spec import MatchRecord, MatchSpec
from arena.registry import engine_for

REPEATS = 5

_repeated = Counter[type[Game[Any]]]()


def with_repeat_warning(spec: MatchSpec, record: MatchRecord) -> MatchRecord:
    engine = load_engine(spec.source) if spec.source else engine_for(spec.game)
    if is_own(engine) or _repeated[engine] >= REPEATS:
        return record
    _repeated[engine] += 1
    replay = Replay(record.replay)
    if replay.final_hash() == replay.ending.state_hash:
        return record
    warning = (
        "ended differently when a match was played again with the same seed and actions, so its replays will not "
        f"open. {SEED_FIX} `arena check-game {spec.source.short if spec.source else spec.game}` looks for the cause."
    )
    return replace(record, warnings={**record.warnings, "unrepeatable": warning})
