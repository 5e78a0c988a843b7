"""`arena view`: the server on loopback, and the exported site."""

import base64
import gzip
import re
import shutil
import subprocess
import threading
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import count
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from click.testing import CliRunner
from console import OWN_CONSOLE
from harness import ARENA, CORRIDORS, write, write_bot
from killing import send_signal
from playwright.sync_api import expect

import arena
from arena.cli import main
from arena.match.spec import Fault, Limits, MatchRecord, SeatResult
from arena.store.schema import Group, Plan, PlannedBot, PlannedEvent
from arena.store.writer import claim_folder, write_store
from arena.views.html.addresses import bot_address, is_address
from arena.views.html.report import PageContext
from arena.views.html.server import LivePages, open_server
from arena.views.html.site import Site, public_names

NAME = "../<b onclick=alert(1)>é#?"
SECRET = "<script>alert('secret')</script>"
QUICK_TIMERS = "{ const wait = setTimeout; setTimeout = (act, ms) => wait(act, ms / 20) }"


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    home = tmp_path_factory.mktemp("instructor")
    turn = f"reply['debug'] = dict(note={SECRET!r})\nif turn == 3: sys.exit({SECRET!r})"
    bots = [
        {"name": NAME, "path": str(write_bot(home / "bad.py", start="print('secret')", turn=turn))},
        {"name": "calm", "path": str(write_bot(home / "calm.py")), "params": {"weights": str(home)}},
    ]
    maps = [str(write(home / "lanes.txt", CORRIDORS))]
    settings = {"name": "cup", "game": "tron", "rounds": 3, "maps": maps, "bots": bots}
    arena.run(settings, out=home / "run", workers=1, progress=False)
    return home / "run"


@contextmanager
def serving(folder):
    with open_server(folder, 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.address
        finally:
            server.shutdown()


def get(address, path, **headers):
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def view(*arguments, expect=0):
    done = CliRunner().invoke(main, ["view", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.output


def click_through(page, index):
    """From the report to a replay, and by the bot's page to its fault."""
    page.goto(index)
    page.locator(".wins td a").first.click()
    expect(page.locator(".matches tbody tr")).to_have_count(6)
    expect(page.locator(".matches tbody tr").first).to_contain_text("calm won")
    expect(page.locator(".cause").first).to_have_text(f"The process of {NAME} died.")
    page.locator("a.play").first.click()
    page.wait_for_selector("body[data-ready]")
    page.get_by_text("← Report").click()
    page.locator(".ranking").get_by_role("link", name=NAME).click()
    expect(page.locator("h1")).to_have_text(NAME)
    shown = page.locator("main").inner_text()
    page.get_by_role("link", name="crash in turn 3").click()
    page.wait_for_selector("body[data-ready]")
    assert page.url.endswith("#turn=3")
    return shown


def test_the_served_report_leads_to_replays(cup, page):
    with serving(cup) as address:
        assert SECRET in click_through(page, address)


def test_it_serves_nothing_but_the_run(cup):
    write(cup / "notes.html", "private notes")
    with serving(cup) as address:
        for path in (
            *("/arena.sqlite", "/notes.html", "/../bad.py", "/%2e%2e/bad.py", f"/{cup}/notes.html"),
            *("/replays/../notes.html", "/replays/m0123456789abcdef0.html", "/bots/0123456789.html"),
            "/matches/7-0123456789-all-1.html",
        ):
            status, text = get(address, path)
            assert (status, "private notes" in text) == (404, False), path
        port = urlsplit(address).port
        for host in ("example.com", f"127.0.0.1.example.com:{port}", "127.0.0.1:1", ""):
            status, text = get(address, "/", Host=host)
            assert (status, "calm" in text) == (403, False)
        assert get(address, "/", Host=f"localhost:{port}")[0] == 200
        assert "is in use" in view(cup, "--port", port, expect=2)


def test_the_command_prints_its_address_and_ends_on_ctrl_c(cup):
    command = [*ARENA, "view", str(cup), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **OWN_CONSOLE
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            assert get(address, "/")[0] == 200
        finally:
            send_signal(psutil.Process(process.pid), "SIGINT")
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130


def test_it_follows_a_run_from_its_start_and_keeps_the_place(tmp_path, page, monkeypatch):
    monkeypatch.setattr("arena.views.html.server._REST", 0)
    bots = [PlannedBot(f"b{n}", "v", {}, Limits(1, 1, 1), "") for n in range(40)]

    def add(numbers):
        for n in numbers:
            seats = [SeatResult(f"b{seat}", "v", seat + 1, 0, "ok", 1, 1) for seat in (0, 1)]
            store.add(
                Group(0, n, 0), "tron", "", n, MatchRecord(f"m{n:08x}", seats, 1, "over", n, n, [], b"")
            )

    with claim_folder(tmp_path), serving(tmp_path) as address:
        page.goto(address)
        expect(page.locator("h1")).to_have_text("The run is starting")
        with write_store(tmp_path) as store:
            store.set_plan(Plan("cup", [PlannedEvent("tron", "tron", "", 130, None, ["random"], bots)]))
            add(range(1))
            expect(page.locator("#unfinished")).to_contain_text("1 of 130", timeout=30_000)
            page.evaluate("document.getElementById('wins-0').scrollIntoView()")
            add(range(1, 130))
        expect(page.locator("#unfinished")).to_have_count(0, timeout=30_000)
        assert page.locator("#wins-0").bounding_box()["y"] == pytest.approx(0, abs=2)
        assert (tmp_path / "arena.sqlite").read_bytes()[18] == 1  # it has left WAL mode

        picture = page.locator(".mosaic svg")
        cell = picture.bounding_box()["width"] / 40
        picture.click(position={"x": 1.5 * cell, "y": 0.5 * cell})
        expect(page.locator("a.play")).to_have_count(100)
        page.get_by_role("link", name="2", exact=True).first.click()
        expect(page.locator("a.play")).to_have_count(30)
        page.goto("about:blank")


@pytest.fixture
def followed(tmp_path, browser, monkeypatch):
    """A tab on a run's report, with functions that store a match, end the run and end the server."""
    monkeypatch.setattr("arena.views.html.server._REST", 0)
    bots, numbers = [PlannedBot(f"b{n}", "v", {}, Limits(1, 1, 1), "") for n in range(3)], count()
    with (
        ExitStack() as run,
        ExitStack() as server,
        browser.new_page(viewport={"width": 400, "height": 600}) as tab,
    ):
        run.enter_context(claim_folder(tmp_path))
        store = run.enter_context(write_store(tmp_path))
        store.set_plan(Plan("cup", [PlannedEvent("tron", "tron", "", 9, None, ["random"], bots)]))

        def add(winner, loser):
            n = next(numbers)
            seats = [SeatResult(winner, "v", 1, 0, "ok", 1, 1), SeatResult(loser, "v", 2, 0, "crash", 1, 1)]
            faults = [Fault(1, "crash", 1, "died", stderr="a line\n" * 90 + f"{loser}Error")]
            record = MatchRecord(f"m{n:08x}", seats, 1, "fault", n, n, faults, b"")
            store.add(Group(0, n, 0), "tron", "", n, record)

        add("b0", "b1")
        add("b0", "b2")
        tab.add_init_script(QUICK_TIMERS)
        tab.goto(server.enter_context(serving(tmp_path)))
        yield SimpleNamespace(tab=tab, add=add, end_run=run.close, end_server=server.close)


def shows(tab, selector, text):
    expect(tab.locator(selector)).to_contain_text(text, timeout=30_000)


def test_an_update_keeps_all_that_the_reader_did(followed):
    tab, at_end = (
        followed.tab,
        "log => log.scrollTop > 0 && log.scrollHeight - log.scrollTop - log.clientHeight < 1",
    )
    read, folded, new = (tab.locator("pre.log", has_text=f"{bot}Error") for bot in ("b1", "b2", "b0"))
    table, link = tab.locator(".scroll").first, tab.locator(".ranking").get_by_role("link", name="b1")
    assert read.evaluate(at_end)
    tab.locator("summary", has_text="b2").click()
    link.focus()
    table.evaluate("box => box.scrollLeft = 30")
    read.evaluate("log => { log.scrollTop = 100; log.scrollIntoView({block: 'center'}) }")
    place = read.bounding_box()["y"]
    for pair in [("b2", "b0"), ("b2", "b1"), *[("b1", "b0")] * 3]:  # Rows and faults change places.
        followed.add(*pair)
    shows(tab, "#unfinished", "7 of 9")
    assert (read.evaluate("log => log.scrollTop"), table.evaluate("box => box.scrollLeft")) == (100, 30)
    assert read.bounding_box()["y"] == pytest.approx(place, abs=2)
    assert (folded.is_visible(), new.evaluate(at_end)) == (False, True)
    expect(link).to_be_focused()
    updated = tab.text_content("main")
    tab.reload()
    assert tab.text_content("main") == updated


def test_the_page_says_when_it_is_paused_and_when_the_run_or_the_server_has_stopped(followed):
    tab = followed.tab
    shows(tab, "#following", "Following the run")
    tab.locator("#unfinished span").select_text()
    shows(tab, "#following", "paused")
    followed.add("b1", "b2")
    for _ in range(3):
        tab.wait_for_event("response")
    assert "2 of 9" in tab.evaluate("getSelection().toString()")
    tab.evaluate("getSelection().removeAllRanges()")
    shows(tab, "#unfinished", "3 of 9")
    followed.end_run()
    shows(tab, "#following", "stopped before its end")
    shows(tab, "#unfinished", "the run has stopped")
    followed.end_server()
    shows(tab, "#following", "The server has stopped")


def test_a_finished_run_and_one_that_never_began_say_so(cup, tmp_path, page):
    with claim_folder(tmp_path):
        pass
    for folder, selector, text in [(cup, "#following", "has finished"), (tmp_path, "h1", "has no results")]:
        with serving(folder) as address:
            page.goto(address)
            shows(page, selector, text)
            page.goto("about:blank")


def test_nothing_is_computed_again_while_nothing_changes(cup, monkeypatch):
    monkeypatch.setattr("arena.views.html.server._REST", 0)
    live_pages = LivePages(cup)
    assert live_pages.latest()[1]("") is live_pages.latest()[1]("")


def test_a_regression_test_shows_its_path_and_leads_to_lost_seeds(tmp_path, page):
    new, old = write_bot(tmp_path / "new.py", turn="if turn == 2: 1 / 0"), write_bot(tmp_path / "old.py")
    out = tmp_path / "run"
    result = arena.regress("tron", new, old, elo0=-200, seed=1, out=out, workers=1, progress=False)
    view(out, "--export", tmp_path / "site", "--replays", 3)
    for report in (out / "report.html", tmp_path / "site/index.html"):
        page.goto(report.as_uri())
        expect(page.locator("h1 .verdict")).to_have_text("FAIL")
        assert len(page.locator("polyline").get_attribute("points").split()) == result.pairs + 1
        assert page.locator(".bars b").all_inner_texts() == list(map(str, result.baselines[0].counts))
        expect(page.locator("#faults-0")).to_contain_text("only in the new version")
        expect(page.locator("#lost-0 tbody tr")).to_have_count(len(result.baselines[0].lost))
        assert ("ZeroDivisionError" in page.content()) == (report.parent == out)
    page.locator("#lost-0 a").first.click()
    page.wait_for_selector("body[data-ready]")
    assert dead_links(tmp_path / "site") == []
    assert not holding(tmp_path / "site", str(tmp_path))


def test_a_test_has_no_verdict_while_it_runs(tmp_path, page, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("arena.views.html.server._REST", 0)
    monkeypatch.setattr("arena.store.writer.StoreWriter.add", interrupt)
    with pytest.raises(KeyboardInterrupt):
        arena.regress("tron", "random", "roomy", out=tmp_path, workers=1, progress=False)
    page.add_init_script(QUICK_TIMERS)
    with serving(tmp_path) as address:
        with claim_folder(tmp_path):
            page.goto(address)
            assert (page.title(), page.locator("h1").inner_text()) == ("RUNNING · random", "RUNNING random")
            expect(page.locator("main")).not_to_contain_text("Run again")
        expect(page.locator("h1 .verdict")).to_have_text("INCONCLUSIVE", timeout=30_000)
        page.goto("about:blank")


def test_a_bot_page_of_a_test_gives_its_role_and_no_rank(tmp_path, page):
    arena.regress("tron", "random", "roomy", max_pairs=2, out=tmp_path, workers=1, progress=False)
    site = Site(tmp_path, private=True)
    for bot, heading in [
        ("random", "The new version, tested against roomy"),
        ("roomy", "The old version in the test of random"),
    ]:
        page.goto(write(tmp_path / f"{bot}.html", site.bot_page(bot, PageContext())).as_uri())
        assert page.locator("h1, h2").all_inner_texts() == [bot, heading]


def test_a_published_test_names_its_bots_without_their_folders():
    names = {
        "/home/me/a/bot.py": "bot.py",
        "../b/bot.py": "bot.py (2)",
        "/home/me/team/@HEAD": "team@HEAD",
        "/home/me@uni/x.py": "x.py",
        "/home/me/x.py@v1:book=/home/me/book.txt,depth=2": "x.py@v1:book=book.txt,depth=2",
        "champion": "champion",
    }
    assert public_names(names) == names


def dead_links(site):
    return [
        (file.name, link)
        for file in site.rglob("*.html")
        for link in re.findall(r'href="([^"#:]+)[#"]', file.read_text("utf-8"))
        if not (file.parent / link).is_file()
    ]


def holding(site, text):
    return [file.name for file in site.rglob("*") if file.is_file() and text in unpacked(file)]


def unpacked(file):
    """With a replay's compressed data in the clear."""
    return re.sub(
        r"H4sI[\w+/=]+",
        lambda data: gzip.decompress(base64.b64decode(data[0])).decode(),
        file.read_text("utf-8"),
    )


def test_an_export_is_public_unless_asked(cup, tmp_path, page):
    view(cup, "--export", tmp_path, "--with-logs", "--replays", "all")
    assert len(list(tmp_path.glob("replays/*"))) == 6
    assert len(holding(tmp_path / "replays", "secret")) == 6
    assert holding(tmp_path, str(cup.parent))
    mine = [write(tmp_path / name, "mine") for name in ("CNAME", "replays/notes.html")]

    assert "2 of the 6 matches have a replay" in view(cup, "--export", tmp_path, "--replays", 2)
    assert len(list(tmp_path.glob("replays/m*"))) == 2
    assert holding(tmp_path, "secret") == holding(tmp_path, str(cup.parent)) == dead_links(tmp_path) == []
    assert [file.read_text("utf-8") for file in mine] == ["mine", "mine"]
    click_through(page, (tmp_path / "index.html").as_uri())


def test_an_export_destroys_nothing_and_refuses_bad_input(cup, tmp_path):
    shutil.copy(cup / "report.html", tmp_path / "index.html")
    assert "no export wrote it" in view(cup, "--export", tmp_path, expect=2)
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == [
        (cup / "report.html").read_text("utf-8")
    ]
    assert "cannot be written" in view(cup, "--export", tmp_path / "index.html", expect=2)
    assert "holds the run itself" in view(cup, "--export", cup, expect=2)
    assert "holds no results" in view(tmp_path, "--export", tmp_path / "site", expect=2)
    assert "--replays takes" in view(cup, "--export", tmp_path, "--replays", "-1", expect=2)
    assert "belong to --export" in view(cup, "--with-logs", expect=2)


def test_every_name_has_an_address_of_its_own():
    addresses = [bot_address(name) for name in ("a", "A", "á", "a/", "..", "#", "名", "x" * 999, "㎒" * 99)]
    assert len({address.lower() for address in addresses}) == len(addresses)
    assert all(is_address(address) and len(address) < 70 for address in addresses)
