"""The keyboard controls with which a person plays Tetris: the keys, the choice of a spell, and the screen."""

from itertools import zip_longest

from arena.games.interface import ARROW_KEYS, Colours, Controls, GameError, Json
from arena.games.tetris.field import CELLS, STRIDE, WIDTH, height, read_rows
from arena.games.tetris.steering import HoveringPiece, SrsPiece, SteeredPiece

COLOURS: Colours = {
    r"[.|]|\+-+\+": "dim",
    r"\*": "bold magenta",
    **{f"seat {seat}": seat for seat in range(8)},
}
_USUAL_ROWS = 20
_HEADROOM = 2
_SHIFTS = {"left": (-1, 0), "right": (1, 0), "down": (0, -1)}
_TURNS = {"up": 1, "x": 1, "z": -1}
_SELF_SPELLS = ("nuke", "clear_line", "gravity")
"""These spells are aimed at the player's own field by default."""
_SIDE_WIDTH = 16


class TetrisControls(Controls):
    def __init__(self, seat: int, setup: Json) -> None:
        super().__init__(seat, setup)
        self._guideline = setup["preset"] == "guideline"
        self._spells = {str(number): spell for number, spell in enumerate(setup["spells"], 1)}
        self.colours = {**COLOURS, "@@": "reverse cyan", "::": "cyan", r">\d [a-z_]+ +\d+": "bold reverse"}
        self.keys = {"← → a d": "move", "↑ w x": "turn right", "z": "turn left"}
        if self._guideline:
            self.keys |= {"↓ s": "step down", "v": "all the way down", "c": "hold"}
        self.keys["space"] = "drop"
        if self._spells:
            self.keys |= {f"1-{len(self._spells)}": "cast with drop", "t": "next target", "0": "no spell"}

    def see(self, observation: Json) -> None:
        self._players, self._rising = observation["players"], observation["rising"]
        self._own = self._players[self.seat]
        self._blocks, _ = read_rows(self._own["field"])
        ceiling, highest = self.setup["height"], max(len(player["field"]) for player in self._players)
        self._rows = min(ceiling, max(_USUAL_ROWS, highest + _HEADROOM)) + _HEADROOM
        self._spell, self._target = "", self.seat
        self._piece = self._spawn(self._own["piece"])

    def _spawn(self, piece: str) -> SteeredPiece:
        if self._guideline:
            return SrsPiece(self._blocks, piece)
        return HoveringPiece(self._blocks, piece, self._rows)

    def press(self, key: str) -> Json:
        key = ARROW_KEYS.get(key, key)
        if key in ("space", "enter"):
            cast = {"cast": {"spell": self._spell, "target": self._target}} if self._spell else {}
            return {**self._piece.action(), **cast}
        if key in _SHIFTS:
            self._piece.shift(*_SHIFTS[key])
        elif key in _TURNS:
            self._piece.turn(_TURNS[key])
        elif key == "v" and isinstance(self._piece, SrsPiece) and (rows := self._piece.fall()):
            self._piece.shift(0, -rows)
        elif key == "c":
            self._hold()
        elif key in ("t", "tab"):
            self._next_target()
        elif key.isdigit():
            self._choose_spell(key)
        return None

    def _hold(self) -> None:
        """Swap the piece with the held one. Pressing the key again before the drop swaps them back."""
        if not self._guideline:
            raise GameError("Only the guideline preset has hold.")
        current, other = self._own["piece"], self._own["hold"] or "".join(self._own["preview"][:1])
        if not other:
            raise GameError("A first hold needs a preview, since the next piece must be named.")
        if other == current:
            raise GameError(f"Hold would bring another {current}.")
        self._piece = self._spawn(other if self._piece.piece == current else current)

    def _choose_spell(self, key: str) -> None:
        if not self._spells:
            raise GameError("Only versus quest has spells.")
        if (spell := self._spells.get(key, "")) in ("", self._spell):
            self._spell = ""
            return
        cost, mana = self.setup["spells"][spell], self._own["mana"]
        if cost > self.setup["max_mana"]:
            raise GameError(f"{spell} is out of this game: it costs more mana than you can hold.")
        if cost > mana:
            raise GameError(f"{spell} costs {cost} mana, and you have {mana}. Clear rows with a *.")
        self._spell = spell
        self._target = self.seat if spell in _SELF_SPELLS else self._living_after(self.seat)

    def _next_target(self) -> None:
        if not self._spell:
            raise GameError("Choose a spell first.")
        self._target = self._living_after(self._target)
        # A switch with oneself would cost mana and do nothing.
        if self._spell == "switch" and self._target == self.seat:
            self._target = self._living_after(self.seat)

    def _living_after(self, seat: int) -> int:
        living = [index for index, player in enumerate(self._players) if player["alive"]]
        return next((index for index in living if index > seat), living[0])

    def draw(self) -> str:
        cells, ghost = self._piece.cells(), self._piece.landing()
        rows = max(self._rows, height(cells))
        self.focus = rows + 1 - height(ghost), WIDTH
        columns = [self._own_field(rows, cells, ghost), [line.ljust(_SIDE_WIDTH) for line in self._side()]]
        columns += [self._rival_field(seat, rows) for seat in range(len(self._players)) if seat != self.seat]
        widths = [max(map(len, column)) for column in columns]
        lines = zip_longest(*columns, fillvalue="")
        return "\n".join(" ".join(map(str.ljust, parts, widths)).rstrip() for parts in lines)

    def _own_field(self, rows: int, cells: int, ghost: int) -> list[str]:
        def cell(x: int, y: int, mark: str) -> str:
            bit = 1 << x + STRIDE * y
            return "@@" if cells & bit else "::" if ghost & bit else {"#": "[]", "*": "**"}.get(mark, " .")

        field = _padded(self._own["field"], rows)
        drawn = ["".join(cell(x, y, mark) for x, mark in enumerate(row)) for y, row in enumerate(field)]
        return self._framed(f"seat {self.seat} (you)", drawn)

    def _rival_field(self, seat: int, rows: int) -> list[str]:
        player = self._players[seat]
        state = "out" if not player["alive"] else f"*{player['mana']}" if self._spells else ""
        return self._framed(f"seat {seat} {state}", _padded(player["field"], rows))

    def _framed(self, title: str, rows: list[str]) -> list[str]:
        lines = [
            f"|{row}|" if y < self.setup["height"] else f" {row.replace('.', ' ')} "
            for y, row in enumerate(rows)
        ]
        return [title, *reversed(lines), f"+{'-' * len(rows[0])}+"]

    def _side(self) -> list[str]:
        own, lines = self._own, []
        preview, hold = own["preview"], own["hold"]
        if self._piece.piece != own["piece"]:
            preview, hold = preview if hold else preview[1:], own["piece"]
        if preview:
            lines += [f"next {''.join(preview)[: _SIDE_WIDTH - 5]}", *_picture(preview[0]), ""]
        if self._guideline:
            lines += [f"hold {hold or '-'}", *(_picture(hold) if hold else ["", ""]), ""]
        counters = ["lines", "attack", *(["pending", "combo"] if self._guideline else [])]
        lines += [f"{name} {own[name]}" for name in counters]
        lines += ["back to back"] * own["back_to_back"] + [f"rising {self._rising}"] * bool(self._rising)
        if self._spells:
            lines += ["", f"mana {own['mana']} of {self.setup['max_mana']}"]
            for key, spell in self._spells.items():
                cost = self.setup["spells"][spell]
                mark = ">" if spell == self._spell else "+" if cost <= own["mana"] else " "
                lines.append(f"{mark}{key} {spell:<10} {cost:>2}")
            if self._spell:
                lines.append(f"on seat {self._target}" + " (you)" * (self._target == self.seat))
        return lines


def _padded(field: list[str], rows: int) -> list[str]:
    return (field + ["." * WIDTH] * rows)[:rows]


def _picture(piece: str) -> list[str]:
    return ["".join("[]" if (x, y) in CELLS[piece][0] else "  " for x in range(-1, 3)) for y in (1, 0)]
