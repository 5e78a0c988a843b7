"""How commands end."""

import click

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_INCONCLUSIVE = 3
EXIT_SKIP = 125
"""Tells `git bisect run` that this commit cannot be tested."""
EXIT_INTERRUPTED = 130


def show_error(error: Exception) -> None:
    from arena.report.text import printable

    message = error.format_message() if isinstance(error, click.ClickException) else error
    click.echo(printable(f"Error: {message}"), err=True)
