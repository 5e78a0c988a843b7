"""A match of Bomberman, in which two agents' units bomb each other until one side is dead.

This file implements the step interface. The rules of a tick are in `world.py`.
"""

from collections.abc import Collection, Mapping
from copy import copy
from random import Random
from typing import ClassVar, Self

import msgspec

from arena.games.actions import pick
from arena.games.bomberman import rebuilding
from arena.games.bomberman.drawing import COLOURS, draw_state
from arena.games.bomberman.frames import describe_packets, make_frame
from arena.games.bomberman.generator import generate_map
from arena.games.bomberman.maps import (
    AMMO,
    BLAST,
    BLAST_PICKUP,
    BOMB,
    FREEZE,
    METAL,
    ORE,
    WOOD,
    Map,
    read_map,
    write_map,
)
from arena.games.bomberman.observations import Observer
from arena.games.bomberman.options import AGENT_IDS, UNIT_IDS, BombermanOptions
from arena.games.bomberman.packets import can_act, screen
from arena.games.bomberman.tables import neighbours
from arena.games.bomberman.world import World
from arena.games.dice import Dice
from arena.games.facts import share, size_facts
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, Json, Result, TimeLimits, ranks_by

ELIMINATION = "elimination"

_PLAY_DICE = 1
_TYPE_NUMBERS = {
    kind: number for number, kind in enumerate((METAL, WOOD, ORE, BOMB, BLAST, AMMO, BLAST_PICKUP, FREEZE))
}
_UNIT_NUMBERS = {None: -1} | {unit_id: number for number, unit_id in enumerate(UNIT_IDS)}
_SAMPLED_BOMB_SHARE = 0.05


class Bomberman(Game[BombermanOptions]):
    summary = "Teams of three bomb through blocks and each other as a fire closes in (Bomberland, season 4)"
    rules_version = 1
    seat_counts = range(2, 3)
    time_limits = TimeLimits(turn_ms=100, bank_ms=2000)
    options_type = BombermanOptions
    spaces = "arena.games.bomberman.spaces:BombermanSpaces"
    colours = COLOURS
    endings: ClassVar[Mapping[str, str]] = {ELIMINATION: "{losers} had no unit left alive."}
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {"season4": {}}

    def __init__(
        self,
        *,
        seats: int,
        seed: int,
        options: BombermanOptions,
        map_text: str | None,
        start: Map | None = None,
    ) -> None:
        super().__init__(seats=seats, seed=seed, options=options, map_text=map_text)
        self._start = start = start or (
            generate_map(options, seed) if map_text is None else read_map(map_text)
        )
        self._world = World(start, options, Dice(seed, _PLAY_DICE))
        self._present = [0, 1]
        """The seats that have not been dropped."""
        self._teams = [list(UNIT_IDS[seat : len(start.units) : 2]) for seat in range(seats)]
        self._observation: Json = None
        """Both seats get the same observation, so it is built once a tick."""
        self._observer = Observer(self._world, self._teams, options)

    @classmethod
    def _rebuild(
        cls, setup: Json, observation: Json, *, seat: int, seed: int, memory: object, played: int | None
    ) -> Self:
        start, options = rebuilding.read_state(observation), rebuilding.read_options(setup)
        game = cls(seats=len(AGENT_IDS), seed=seed, options=options, map_text=None, start=start)
        game.turn = game._world.tick = observation["tick"]
        return game

    @classmethod
    def tidy_map(cls, map_text: str) -> str:
        return write_map(read_map(map_text))

    @classmethod
    def seats_on_map(cls, map_text: str) -> int:
        read_map(map_text)
        return len(AGENT_IDS)

    def setup(self, seat: int) -> Json:
        start, team = self._start, self._teams[seat]
        # A map file overrides these three options, so their values are taken from the map.
        actual = msgspec.structs.replace(
            self.options, map_width=start.width, map_height=start.height, units_per_agent=len(team)
        )
        limit = {"max_turns": actual.max_turns} if actual.max_turns else {}
        return {"agent_id": AGENT_IDS[seat], "unit_ids": team[:], "settings": actual.settings(), **limit}

    def to_move(self) -> list[int]:
        return [] if self._is_over() else self._present[:]

    def _is_over(self) -> bool:
        return self._world.decided or self._world.tick == self.options.max_turns

    def observe(self, seat: int) -> Json:
        if self._observation is None:
            self._observation = self._observer.observe(self._world)
        return self._observation

    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        world, self._observation = self._world, None
        if dropped:
            self._present = [seat for seat in self._present if seat not in dropped]
        sent = []
        for seat in self._present if self.turn % 2 else self._present[::-1]:
            sent.append((AGENT_IDS[seat], actions.get(seat)))
        world.advance(screen(sent, world.units, world.tick, world.width))
        if dropped:
            self._finish_if_both_dropped()
        return {}

    def _drop(self, seats: list[int]) -> None:
        self._present = [seat for seat in self._present if seat not in seats]
        self._finish_if_both_dropped()

    def _finish_if_both_dropped(self) -> None:
        """If both seats are dropped, let the bombs and the fire finish the game. These ticks do not advance `turn`."""
        while not self._present and not self._is_over():
            self._observation = None
            self._world.advance(([], [], []))

    def result(self) -> Result:
        units = self._world.units
        scores = [sum(max(units[unit_id]["hp"], 0) for unit_id in team) for team in self._teams]
        reason = ELIMINATION if 0 in scores else TURN_LIMIT if self._is_over() else IN_PROGRESS
        return Result(ranks_by([score > 0 for score in scores]), scores, reason)

    def clone(self) -> Self:
        twin = copy(self)
        twin._world = self._world.clone()
        return twin

    def sample_action(self, seat: int, rng: Random) -> Json:
        """Units mostly step onto open cells, so that random games last, and sometimes place or detonate a bomb."""
        world, packets = self._world, []
        for unit_id in self._teams[seat]:
            if not can_act(world.units[unit_id], world.tick):
                continue
            choices: list[dict[str, Json]]
            if rng.random() < _SAMPLED_BOMB_SHARE:
                choices = [{"type": "bomb"}] + [
                    {"type": "detonate", "coordinates": [entity["x"], entity["y"]]}
                    for entity in world.entities.values()
                    if entity["type"] == BOMB and entity["unit_id"] == unit_id
                ]
            else:
                around = neighbours(world.width, world.height)[world.cell_of[unit_id]]
                choices = [{"type": "move", "move": move} for move, to in around.items() if world.is_open(to)]
            if choices:
                packets.append({**pick(rng, choices), "unit_id": unit_id})
        return packets

    def frame(self) -> Json:
        return make_frame(self._world, self.options)

    def describe(self, action: Json) -> str:
        return describe_packets(action) if isinstance(action, list) else super().describe(action)

    def draw(self) -> str:
        return draw_state(self.observe(0))

    def integer_state(self) -> Json:
        world = self._world
        units = [
            [*unit["coordinates"], unit["inventory"]["bombs"]]
            + [unit[key] for key in ("hp", "blast_diameter", "invulnerable", "stunned")]
            for unit in world.units.values()
        ]
        entities = [
            [
                cell,
                _TYPE_NUMBERS[entity["type"]],
                entity["created"],
                entity.get("expires", 0),
                entity.get("hp", 0),
                entity.get("blast_diameter", 0),
                _UNIT_NUMBERS[entity.get("unit_id")],
            ]
            for cell, entity in world.entities.items()
        ]
        return [world.tick, [world.width, world.height], self._present[:], units, entities]

    def facts(self) -> dict[str, bool | int | float | str]:
        start = self._start
        kinds, cells = [entity["type"] for entity in start.entities], start.width * start.height
        return {
            **size_facts(start.width, start.height, self.seats),
            "wall_share": share(kinds.count(METAL), cells),
            "block_share": share(kinds.count(WOOD) + kinds.count(ORE), cells),
            "units": len(start.units),
        }

    def has_chance(self) -> bool:
        options = self.options
        drops = options.object_destruction_item_drop_probability
        freeze = options.freeze_powerup_spawn_weighting
        weightings = options.ammo_spawn_weighting, options.blast_powerup_spawn_weighting, freeze
        kinds = {entity["type"] for entity in self._start.entities}
        if options.entity_spawn_probability_per_tick:
            return True
        if drops and kinds & {WOOD, ORE}:
            if drops < 1 or sum(weighting > 0 for weighting in weightings) > 1:
                return True
            if freeze:
                kinds.add(FREEZE)
        return FREEZE in kinds and len(self._teams[0]) > 1
