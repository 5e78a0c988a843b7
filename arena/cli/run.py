"""The command `arena run`."""

from typing import Any

import click

from arena.cli import options as shared


@click.command()
@click.argument("file", type=click.Path())
@click.option("--out", metavar="DIR", help="Where the results go.  [default: results/<name>]")
@shared.workers
@shared.scheduler
@click.option(
    "--dry-run", is_flag=True, help="Only count the matches to play and reuse, and the unusable bots."
)
@shared.fresh
@click.option("--retry-faults", is_flag=True, help="Play again the matches with a fault or an absent bot.")
@click.option(
    "--verify", is_flag=True, help="Play again a bot that now answers its stored matches differently."
)
def run(
    file: str, out: str | None, dry_run: bool, fresh: bool, retry_faults: bool, verify: bool, **backend: Any
) -> None:
    """Play the tournament in FILE and export its tables.

    Stored matches are reused, so the same command resumes a stopped run, adds rounds or an
    entrant, and replays only the matches of a bot that has changed.
    """
    from arena.api.run import TournamentRun
    from arena.runner.backend import Backend
    from arena.views.text.standings import show_outcome

    if dry_run and verify:
        raise click.UsageError("--verify starts the bots, which --dry-run never does. Keep one.")
    tournament = TournamentRun(file, out, retry_faults=retry_faults, verify=verify)
    if dry_run:
        counts = tournament.dry_run(fresh=fresh)
        click.echo(f"Would play {counts.total - counts.reused} matches and reuse {counts.reused}.")
        return
    show_outcome(tournament.play(Backend(**backend), fresh=fresh), tournament.folder)
    tournament.report_counts()
    if tournament.counts.failed:
        raise SystemExit(1)
