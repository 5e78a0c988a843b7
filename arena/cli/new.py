"""The command `arena new`."""

from pathlib import Path

import click

from arena.errors import InputError


@click.command()
@click.argument("game")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--lang", default="python", metavar="L", help="python (the default), javascript, cpp or java.")
@click.option(
    "--from", "builtin", metavar="BUILTIN", help="Start from a copy of this built-in bot, in Python."
)
def new(game: str, folder: Path, lang: str, builtin: str | None) -> None:
    """Write a working bot into DIR, with its bot.yaml and a tournament file.

    DIR must be new or empty. `arena list` shows the games and their built-in bots.
    """
    from arena.config.games import open_game
    from arena.starter import folder as starter
    from arena.views.text.starter import show_next_steps

    game, language = open_game(game), starter.language_named(lang)
    builtin = None if builtin is None else builtin.lower()
    if builtin is not None and language != "python":
        raise InputError("the built-in bots are in Python. Leave out --lang or --from.")
    files = starter.kit_files(game, language) if builtin is None else starter.builtin_files(game, builtin)
    starter.write_folder(folder, files)
    rival = builtin or next(iter(starter.opponents(game)), ".")
    show_next_steps(game, folder, list(files), rival, starter.TOURNAMENT_FILE)
