"""The command `arena list`."""

import click


@click.command("list")
@click.argument("game", required=False)
def list_command(game: str | None) -> None:
    """Show the games and their built-in bots, or one GAME with its options and params."""
    from arena.config.games import open_game
    from arena.views.text.catalog import show_game, show_games

    if game:
        show_game(open_game(game))
    else:
        show_games()
