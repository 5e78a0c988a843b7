"""A bot that moves each unit to a random empty neighbour."""

from typing import Any

from arena import sdk
from arena.games.bomberman import empty_tiles, move_to, surrounding_tiles


class Wanderer(sdk.Bot):
    def act(self, observation: Any) -> list[dict[str, Any]]:
        packets = []
        for unit_id in self.setup["unit_ids"]:
            unit = observation["unit_state"][unit_id]
            tile = unit["coordinates"]
            if unit["hp"] > 0 and (empty := empty_tiles(observation, surrounding_tiles(observation, tile))):
                move = move_to(tile, self.rng.choice(empty))
                packets.append({"type": "move", "move": move, "unit_id": unit_id})
        return packets


if __name__ == "__main__":
    sdk.run(Wanderer)
