"""One real run of a bot that reports metrics, and that gives up on narrow maps."""

import pytest
from harness import write_bot

import arena
from arena.analysis.played import PlayedMatch
from arena.views.html.replay import replay_page
from arena.views.html.report import PageContext
from arena.views.html.site import Site
from arena.views.screen.panel import seat_entries
from arena.views.screen.timeline import StoredTimeline


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cramped")
    cramped = """
        reply["metrics"] = dict(half=turn / 2) if turn == 2 else dict(half=turn / 2, scores=1 / turn)
        if len(message["observation"]["board"][0]) < 10 and turn == 4:
            reply["action"] = None
        """
    steady = "reply['metrics'] = dict(half=4)\nif turn == 5: reply['action'] = None"
    bots = [
        write_bot(folder / f"{name}.py", turn=turn)
        for name, turn in {"cramped": cramped, "steady": steady}.items()
    ]
    options = {"min_side": 9, "max_side": 10, "max_walls": 0}
    tournament = {"game": "tron", "rounds": 20, "options": options, "bots": list(map(str, bots))}
    arena.run(tournament, out=folder / "out", workers=1, progress=False)
    return folder / "out"


@pytest.fixture
def played(folder):
    rows = arena.load(folder).matches().query("bot == 'cramped' and seat == 0 and turns == 5")
    assert (rows.metric_half == 1.5).all()
    return PlayedMatch.load(folder, rows.match.iloc[0])


def test_a_bots_page_shows_that_it_loses_on_narrow_maps(folder, page):
    page.set_content(Site(folder, private=False).bot_page("cramped", PageContext()))
    groups = [group.locator("tr").all_inner_texts() for group in page.locator(".splits tbody").all()]
    tables = {name: [row.split() for row in rows] for name, *rows in groups}
    assert {"width", "height", "cells", "seat"} <= tables.keys()
    assert "players" not in tables
    narrow, wide = tables["width"]
    assert (narrow[0], wide[0]) == ("9", "10")
    assert float(narrow[4].rstrip("%")) < 50 < float(wide[2].rstrip("%"))
    assert page.locator(".weak .name").first.text_content() == "9"
    assert int(narrow[5]) + int(wide[5]) == 40


def test_the_replay_charts_metrics_and_follows_the_turn(played, page, tmp_path):
    def show(**keywords):
        (tmp_path / "match.html").write_text(replay_page(played, **keywords), encoding="utf-8")
        page.goto("about:blank")
        page.goto((tmp_path / "match.html").as_uri() + "#turn=1")
        page.wait_for_selector("body[data-ready]")

    def chart():
        return page.evaluate("document.getElementById('chart').toDataURL()")

    show()
    buttons = page.locator(".metrics button:visible")
    assert buttons.all_text_contents() == ["half 0.5", "scores 1", "half 4"]
    page.click("#forward")
    assert buttons.all_text_contents() == ["half 1", "scores –", "half 4"]
    page.click("#forward")
    assert buttons.all_text_contents() == ["half 1.5", "scores 0.3333", "half 4"]
    charts = [chart()]
    for button in (buttons.nth(1), buttons.nth(0)):
        button.click()
        charts.append(chart())
    assert page.locator("#measure option:checked").text_content() == "Metric: half"
    page.select_option("#viewpoint", "1")
    assert buttons.all_text_contents() == ["half 4"]
    assert len({*charts, chart()}) == 4

    show(private=False)
    assert (buttons.count(), page.locator("#measure option", has_text="Metric").count()) == (0, 0)


def test_the_terminal_shows_them_too(played):
    timeline = StoredTimeline(played)
    entry, _ = seat_entries(timeline, timeline.scenes[timeline.reach(3)])
    assert entry[-1].plain == "half 1.5, scores 0.333333"
