"""The options of Tetris."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.games.interface import GameError, Options
from arena.games.tetris import srs

Mana = Annotated[int, Meta(ge=0, le=1000)]


class SpellCosts(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The spells' costs, in the order in which spells take effect. A cost above `max_mana` disables a spell."""

    switch: Mana = 18
    nuke: Mana = 14
    clear_line: Mana = 2
    gravity: Mana = 8
    wipe_mana: Mana = 2
    bomb: Mana = 6
    erode: Mana = 4
    quake: Mana = 8
    add_line: Mana = 3


class TetrisOptions(Options, frozen=True, kw_only=True):
    height: Annotated[int, Meta(ge=6, le=100)] = 20
    """A seat tops out when it has a block in this row or above it."""
    preview: Annotated[int, Meta(ge=0, le=14)] = 1
    """How many pieces after the current one are shown."""
    randomizer: Literal["uniform", "seven_bag"] = "uniform"
    spells: SpellCosts = SpellCosts()
    """What each spell costs. Only versus `quest` has mana."""
    max_mana: Mana = 20

    def __post_init__(self) -> None:
        if self.preset == "guideline" and self.height != srs.HEIGHT:
            raise GameError(
                f"the guideline field is {srs.HEIGHT} high, not {self.height}. "
                "Leave `height` out, or use the quest preset.",
                option="height",
            )
