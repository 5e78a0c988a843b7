"""The page of a match whose positions cannot be shown. An outside referee's log and replay are links in it."""

from base64 import b64encode

from arena.analysis.played import PlayedMatch
from arena.views.html.report import PageContext
from arena.views.text.ending import describe_ending


def result_page(match: PlayedMatch, is_open: list[bool], back: str | None) -> str:
    """`is_open` says for each seat whether what its bot wrote may be shown."""
    output, stem = match.replay.ending.referee, match.id or "match"
    files = []
    if output and all(is_open):
        files.append(("The log", f"{stem}.log", output.log.encode()))
        if (replay := match.referee_replay()) is not None:
            files.append(("The replay file", f"{stem}-{output.replay_name}", replay))
    return PageContext().render(
        "result.html",
        match=match,
        names=list(dict.fromkeys(seat.bot for seat in match.seats)),
        back=back,
        ending=describe_ending(match),
        is_open=is_open,
        output=output,
        downloads=[(label, name, b64encode(data).decode()) for label, name, data in files],
    )
