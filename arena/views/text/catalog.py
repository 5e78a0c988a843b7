"""What is installed: games, their options, and their built-in bots."""

import json
from collections import defaultdict
from importlib import import_module

from msgspec import structs, to_builtins

from arena.config.referee import outside_game
from arena.entrants.finding import default_limits
from arena.registry import builtin_bots, engine_for, game_names, script_of
from arena.views.text.tables import show_table


def show_games() -> None:
    for game in game_names():
        rows = [(names, summary) for names, summary, _ in _bots(game)]
        show_table(_heading(game), ["Bot", "How it plays"], rows, left=[0, 1])
    print("`arena list GAME` adds a game's options, limits and params.")


def show_game(game: str) -> None:
    if outside_game(game):
        print(f"{_heading(game)}. It has no options, limits or built-in bots.")
        return
    engine = engine_for(game)
    seats = engine.resolve_seats(None, None)
    presets = [structs.asdict(engine.resolve_options({"preset": name}, seats)) for name in engine.presets]
    default, *others = [
        {key: json.dumps(to_builtins(value)) for key, value in each.items()} for each in presets
    ]
    options = [
        [key, value, *("" if other[key] == value else other[key] for other in others)]
        for key, value in default.items()
    ]
    headers = ["Option", "Default", *["With another preset"] * len(others)]
    show_table(_heading(game), headers, options, left=range(len(headers)))
    show_table("Limits", ["Limit", "Default"], structs.asdict(default_limits(game)).items(), left=[0])
    if bots := _bots(game):
        show_table("Built-in bots", ["Bot", "How it plays", "Params"], bots, left=[0, 1, 2])


def _heading(game: str) -> str:
    engine = engine_for(game)
    first, last = engine.seat_counts[0], engine.seat_counts[-1]
    return f"{game} ({first if first == last else f'{first} to {last}'} seats): {engine.summary}"


def _bots(game: str) -> list[tuple[str, str, str]]:
    """Return the names, summary and params of each built-in bot."""
    aliases = defaultdict(list)
    for name, module in builtin_bots(game).items():
        script_of(module)  # This raises a clear error if the bot's file is missing.
        aliases[module].append(name)
    return [
        (
            " = ".join(aliases[module.__name__]),
            (module.__doc__ or "").strip().partition("\n")[0],
            "\n".join(f"{key}={json.dumps(value)}" for key, value in getattr(module, "PARAMS", {}).items()),
        )
        for module in map(import_module, aliases)
    ]
