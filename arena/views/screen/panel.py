"""The words beside the board: where the match stands, and what each seat last did."""

from rich.text import Text

from arena.views.screen.reel import Reel, Scene, one_line

# Seats are told apart without red against green.
_SEAT_COLOURS = (208, 39, 170, 178, 37, 99, 210, 106, 67, 137)


def style_of(colour: int | str) -> str:
    return colour if isinstance(colour, str) else f"color({_SEAT_COLOURS[colour % len(_SEAT_COLOURS)]})"


def progress(reel: Reel, scene: Scene) -> str:
    if scene.turn == reel.turns:
        return f"turn {scene.turn}, the end: {reel.reason}"
    return f"turn {scene.turn}" + ("" if reel.turns is None else f" of {reel.turns}")


def seat_entries(reel: Reel, scene: Scene, *, secret: bool = False) -> list[list[Text]]:
    """For each seat: who it is and its score, its last move, and its note. `secret` hides the bots' moves."""
    entries = []
    for seat, name in enumerate(reel.names):
        who = Text.assemble((f"{seat} {name}", f"bold {style_of(seat)}"), f"  score {scene.scores[seat]}")
        fault = reel.faults.get(seat)
        if fault and fault.turn > scene.turn:
            fault = None
        if scene.turn == reel.turns:
            who.append(f"  rank {reel.ranks[seat]}", "bold")
        elif seat in scene.out:
            who.append("  out", "dim")
        entry, deed = [who], scene.deeds.get(seat)
        if fault:
            entry.append(Text(f"{fault.status}: {one_line(fault.message)}", "bold"))
        elif deed and seat in reel.people:
            entry.append(Text(deed.action))
        elif deed and not secret:
            entry.append(Text.assemble((f"{deed.ms:.1f} ms ", "dim"), deed.action))
            entry += [Text(deed.note, "italic")] * bool(deed.note)
        entries.append(entry)
    return entries
