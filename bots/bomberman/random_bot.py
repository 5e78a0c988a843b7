"""A bot that gives each unit a random action: a move, a bomb, or the detonation of one of its bombs."""

from typing import Any

from arena import sdk
from arena.games.bomberman import parse_shared

ALWAYS = [{"type": "bomb"}, *({"type": "move", "move": move} for move in ("up", "down", "left", "right"))]


class RandomBot(sdk.Bot):
    def act(self, observation: Any) -> list[dict[str, Any]]:
        bombs = [entity for entity in observation["entities"] if entity["type"] == "b"]
        packets = []
        for unit_id in self.setup["unit_ids"]:
            if observation["unit_state"][unit_id]["hp"] > 0:
                choices: list[dict[str, Any]] = ALWAYS + [
                    {"type": "detonate", "coordinates": [bomb["x"], bomb["y"]]}
                    for bomb in bombs
                    if bomb["unit_id"] == unit_id
                ]
                packets.append({**self.rng.choice(choices), "unit_id": unit_id})
        return packets


if __name__ == "__main__":
    sdk.run(RandomBot, parse=parse_shared)
