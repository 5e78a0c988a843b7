"""report.html, opened from the disk."""

import subprocess
import sys
from itertools import combinations

import pytest
from harness import arena, write, write_bot
from playwright.sync_api import expect

from arena import regress, run
from arena.analysis.summary import summarise
from arena.match.spec import Limits, MatchRecord, SeatResult
from arena.store.schema import Group, Plan, PlannedBot, PlannedEvent
from arena.store.writer import write_store
from arena.views.html.figures import Axis, line_points
from arena.views.html.report import PageContext, report_page
from arena.views.html.site import Site

MARKUP = "<img src=x onerror=alert(1)>'\"</script>"


def invent(folder, bots, *events):
    """A store with no play behind it. An event is a list of matches, each a list of (bot, rank, score)."""
    entries = [PlannedBot(name, "v", {}, Limits(1000, 100, 0), "") for name in bots]
    plans = [
        PlannedEvent(f"g{n}", "tron", "", len(e), None, ["a", MARKUP], entries) for n, e in enumerate(events)
    ]
    with write_store(folder) as store:
        store.set_plan(Plan("cup", plans))
        for event, matches in enumerate(events):
            for n, match in enumerate(matches):
                seats = [
                    SeatResult(bot, "v", rank, score, "ok", n + 1, 2 * n + 2) for bot, rank, score in match
                ]
                record = MatchRecord(f"m{event}{n:08x}", seats, n + 1, "over", n, n, [], b"")
                store.add(Group(event, n, n % 2), "tron", "", n, record)
    summary = summarise(folder)
    write(folder / "report.html", report_page(summary, PageContext(folder=folder)))
    return summary


def duel(winner, loser):
    return [(winner, 1, 1), (loser, 2, 0)]


def test_a_run_reports_revisions_faults_and_absences_as_text(tmp_path, page):
    def git(*words, year=2020):
        stamp = {"GIT_COMMITTER_DATE": f"{year}-01-01T12:00:00Z", "PATH": "/usr/bin:/bin:/usr/local/bin"}
        who = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *who, *words], cwd=tmp_path, env=stamp, check=True, capture_output=True)

    git("init")
    for year, tag in ((2020, "z-first"), (2021, "a-second")):
        write_bot(tmp_path / "mine.py", top=f"# {tag}")
        git("add", "mine.py")
        git("commit", "-m", tag, year=year)
        git("tag", tag)
    write_bot(tmp_path / "bad.py", start="print('chatter')", turn=f"sys.exit({MARKUP!r})")
    write(tmp_path / "teams/lost/bot.yaml", "command: []\nnonsense: 1")
    bots = "[{path: mine.py}, {path: mine.py, revs: [a-second, z-first]}, {path: bad.py}, {path: teams/*}]"
    write(tmp_path / "cup.yaml", f"game: tron\nrounds: 1\noptions: {{max_turns: 3}}\nbots: {bots}")
    assert "results/cup/report.html" in arena("run", "cup.yaml", "--workers", 1, cwd=tmp_path).stderr

    page.goto((tmp_path / "results/cup/report.html").as_uri())
    assert page.locator(".labels span").all_inner_texts() == ["z-first", "a-second", "working tree"]
    for text in ("crash in turn 1", MARKUP, "chatter", "nonsense"):
        expect(page.locator("#faults-0")).to_contain_text(text)
    expect(page.locator("#leaderboard-0 tr", has_text="lost")).to_contain_text("absent")
    expect(page.locator("#matches")).to_contain_text("arena view results/cup")
    assert page.locator("a:not([href^='#'])").count() == 0
    assert page.locator("#unfinished").count() == 0


def test_scores_by_map_and_seat_add_up_to_the_leaderboard(tmp_path):
    matches = [duel("a", "b"), duel("b", "a"), [("a", 1, 0), ("b", 2, 0), ("a", 3, 0)]]
    (event,) = invent(tmp_path, "ab", matches).events
    a = event.bot_stats["a"]
    assert {board: mean.value for board, mean in a.by_map.items()} == {0: 0.75, 1: 0}
    assert {seat: mean.value for seat, mean in a.by_seat.items()} == {
        (2, 0): 1,
        (2, 1): 0,
        (3, 0): 1,
        (3, 2): 0,
    }
    assert (event.bot_stats["b"].turn_ms.value, a.max_ms) == (pytest.approx(14 / 6), 6)
    for row in event.standings.rows:
        means = event.bot_stats[row.bot].by_map.values()
        assert sum(m.total for m in means) / sum(m.weight for m in means) == pytest.approx(row.score)


def test_bounds_groups_solo_games_and_the_overall_table(tmp_path, page):
    bots = [MARKUP, "b", "c", "d"]
    solo = [[(bot, 1, 1000 * rank)] for rank, bot in enumerate(bots)]
    invent(tmp_path, bots, [duel(MARKUP, "b"), duel("c", "d")] * 3, solo, [])
    page.goto((tmp_path / "report.html").as_uri())
    for text in (" or more", " or less", "Group 2", MARKUP):
        expect(page.locator("#leaderboard-0 table")).to_contain_text(text)
    expect(page.locator("#leaderboard-1 tbody tr").first).to_contain_text("3,000.0")
    expect(page.locator("#overall tbody tr")).to_have_count(4)
    expect(page.locator("#maps-0")).to_contain_text("script>")
    page.locator("#wins-0 td.h10").first.hover()
    expect(page.locator("#tip")).to_contain_text("won 3, drew 0, lost 0")


def test_a_provisional_bot_comes_last_and_a_phone_says_that_columns_are_hidden(tmp_path, page):
    invent(tmp_path, "abv", [duel("a", "b"), duel("a", "b"), duel("b", "a")] * 10 + [duel("v", "a")])
    page.goto((tmp_path / "report.html").as_uri())
    rows = page.locator("#leaderboard-0 tbody tr")
    assert [text.split()[0] for text in rows.all_inner_texts()] == ["1", "2", "Provisional", "v"]
    hint, box = page.get_by_text("Scroll sideways"), page.locator("#leaderboard-0 .scroll")
    for width, hidden_columns in (1200, False), (390, True):
        page.set_viewport_size({"width": width, "height": 800})
        assert hint.is_visible() == box.evaluate("box => box.scrollWidth > box.clientWidth") == hidden_columns
    expect(page.locator("#leaderboard-0 th", has_text="95% interval")).to_be_in_viewport(ratio=1)


def test_a_bots_page_tells_its_two_kinds_of_los_apart(tmp_path):
    invent(tmp_path, "abv", [duel("a", "b"), duel("b", "a")] * 10 + [duel("a", "b"), duel("v", "a")])
    text = Site(tmp_path, private=True).bot_page("a", PageContext())
    assert (text.count(">LOS<"), text.count(">Head-to-head LOS<")) == (1, 1)
    assert "counts only the matches of these two" in text
    assert "rank 1 of 2" in text


def test_a_hundred_bots_fit_a_desk_and_a_phone(tmp_path, page):
    bots = [f"{n:03}" + " long name" * 9 for n in range(100)]
    invent(tmp_path, bots, [duel(*pair) for pair in combinations(bots, 2)])
    assert (tmp_path / "report.html").stat().st_size < 600_000
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(".wins").evaluate("box => box.scrollWidth <= box.clientWidth")
    picture = page.locator(".mosaic svg")
    cell = picture.bounding_box()["width"] / 100
    picture.hover(position={"x": 7.5 * cell, "y": 2.5 * cell})
    expect(page.locator("#tip")).to_contain_text(f"{bots[2]} against {bots[7]}")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_an_interrupted_run_and_test_have_reports(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("arena.store.writer.StoreWriter.add", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run({"game": "tron", "rounds": 1, "bots": ["random", "roomy"]}, out=tmp_path / "run", workers=1)
    assert "0 of 2 matches are played" in (tmp_path / "run/report.html").read_text("utf-8")
    with pytest.raises(KeyboardInterrupt):
        regress("tron", "random", "roomy", out=tmp_path / "test", workers=1)
    assert "The test is unfinished" in (tmp_path / "test/report.html").read_text("utf-8")


def test_a_long_path_keeps_its_ends_and_extremes():
    path = [0.0] * 20_000
    path[12_345] = 2.9
    across, upright = Axis([0, len(path)]), Axis([-3, 3])
    points = line_points(path, across, upright).split()
    assert len(points) < 1300
    assert f"{across.at(12_345)},{upright.down(2.9)}" in points
    assert points[-1] == f"{across.at(19_999)},50.0"


def test_the_pages_load_no_pandas():
    code = "import sys, arena.views.html.server, arena.views.html.publish; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
