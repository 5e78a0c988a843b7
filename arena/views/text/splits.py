"""Each bot's score by the values of one column, for a person at a terminal."""

from arena.analysis.match_table import short_name
from arena.analysis.splits import Split
from arena.views.text.ratings import interval_text
from arena.views.text.standings import MEAN, SHARE, show_notes
from arena.views.text.tables import number_text, show_table


def show_split(split: Split) -> None:
    if not split.parts:
        return
    solo, name = split.event.standings.solo, short_name(split.column)
    form = MEAN if solo else SHARE
    rows = [
        [
            "" if at else bot,
            part.label.text,
            number_text(part.score, form),
            interval_text(part.low, part.high, lambda end: format(end, form), ""),
            f"{part.matches:,}",
        ]
        for bot, parts in split.parts.items()
        for at, part in enumerate(parts)
    ]
    title = f"{split.event.plan.name}: {'mean score' if solo else 'share of the points'} by {name}"
    show_table(title, ["Bot", name, "Score", "95% interval", "Matches"], rows, left=[0, 1])
    show_notes(filter(None, [split.interval_note(split.parts)]))
