"""Pacman's keyboard controls. A person moves both agents of a team, and sees only what those agents see."""

from arena.games.interface import ARROW_KEYS, Colours, Controls, GameError, Json
from arena.games.pacman.drawing import draw_maze, sharing
from arena.games.pacman.maps import STARTS, STOP, WALL

COLOURS: Colours = {
    WALL: "dim",
    # A digit is coloured if it is on the board, whose lines end with a wall, or begins an agent's caption.
    rf"[{STARTS[::2]}](?=.*{WALL}$)|^[{STARTS[::2]}]": 0,
    rf"[{STARTS[1::2]}](?=.*{WALL}$)|^[{STARTS[1::2]}]": 1,
    rf"[{STARTS}@](?=.*{WALL}$)": "bold reverse",
}
_MOVES = {"up": "North", "right": "East", "down": "South", "left": "West"}


class PacmanControls(Controls):
    def __init__(self, seat: int, setup: Json) -> None:
        super().__init__(seat, setup)
        self.keys = {"arrows, wasd": "move your @", "space": "stay"}
        self.colours = {**COLOURS, "@": seat}

    def see(self, observation: Json) -> None:
        self._seen = observation
        x, y = observation["agents"][observation["agent"]]["position"]
        self.focus = self.setup["height"] - 1 - y, 2 * x

    def press(self, key: str) -> Json:
        move = STOP if key == "space" else _MOVES.get(ARROW_KEYS.get(key, ""))
        if move and move not in self._seen["legal"]:
            raise GameError("That way is a wall.")
        return move

    def draw(self) -> str:
        seen = self._seen
        marks = ["@" if index == seen["agent"] else mark for index, mark in enumerate(STARTS)]
        positions = {mark: agent["position"] for mark, agent in zip(marks, seen["agents"], strict=True)}
        places = {mark: positions[mark] for mark in sorted(marks, key="@".__ne__) if positions[mark]}
        captions = [f"Raid the {'left' if self.seat else 'right'} half"]
        if seen["moves_left"] is not None:
            captions[0] += f", {seen['moves_left']} moves left"
        for mark, agent, sonar in zip(marks, seen["agents"], seen["sonar"], strict=True):
            facts = ["Pacman" if agent["pacman"] else "ghost"]
            facts += [f"{key} {agent[key]}" for key in ("scared", "carrying") if agent[key]]
            facts += sharing(mark, places, seen) if mark in places else [f"unseen, sonar {sonar}"]
            captions.append(f"{mark}: {', '.join(facts)}")
        return "\n".join([*draw_maze(self.setup["layout"], places, seen), *captions])
