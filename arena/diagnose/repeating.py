"""A worker looks at its matches of another's game for signs that their results cannot be trusted."""

from collections import Counter
from typing import Any

from msgspec.structs import replace

from arena.engines.blame import SEED_FIX, is_own
from arena.engines.completion import Managed
from arena.games.interface import Game
from arena.match.replay import Replay, create_game, engine_of, hash_start
from arena.match.spec import MatchRecord, MatchSpec

REPEATS = 5

_repeated = Counter[type[Game[Any]]]()


def with_game_warnings(spec: MatchSpec, record: MatchRecord) -> MatchRecord:
    engine, warnings = engine_of(spec), {}
    check = f"`arena check-game {spec.source.short if spec.source else spec.game}`"
    if issubclass(engine, Managed) and len(spec.seats) == 1 and record.faults:
        warnings["solo fault"] = (
            f"lets a bot keep the score that it had at its fault. {check} tells if that can pay."
        )
    if not is_own(engine) and _repeated[engine] < REPEATS:
        _repeated[engine] += 1
        replay = Replay(record.replay)
        starts_alike = spec.position or hash_start(create_game(spec)) == record.start_hash
        if not starts_alike or replay.final_hash() != replay.ending.state_hash:
            warnings["unrepeatable"] = (
                "went differently when a match was played again with the same seed and actions, so its results "
                f"and replays are in doubt. {SEED_FIX} {check} looks for the cause."
            )
    return replace(record, warnings=record.warnings | warnings) if warnings else record
