import json
import random
import re
from pathlib import Path

import pytest
from harness import CORRIDORS, arena, wait_until, write, write_bot
from msgspec.structs import replace

from arena import Position, play
from arena.analysis.played import PlayedMatch
from arena.api.run import run
from arena.bots.tron.roomy import Roomy
from arena.registry import game_names
from arena.views.html.patches import PatchSeries
from arena.views.html.replay import replay_page
from arena.views.html.templating import asset

HTML = "</script><img src=x onerror=alert(1)><b>"


def open_page(page, path, fragment="#turn=1"):
    page.goto("about:blank")
    page.goto(path.as_uri() + fragment)
    page.wait_for_selector("body[data-ready]")


def picture(page):
    return page.evaluate("document.getElementById('board').toDataURL()")


def turn(page):
    return page.text_content("#turn")


def only_match(bots, **settings):
    results = run(
        {"game": "tron", "rounds": 1, "bots": bots, **settings}, out="out", workers=1, progress=False
    )
    rows = results.matches()
    return PlayedMatch.load(Path("out"), rows[(rows.seat == 0) & (rows.bot == bots[0]["name"])].match.iloc[0])


@pytest.fixture(scope="module")
def corridors(tmp_path_factory):
    """Seat 0 wins in turn 8, and notes each turn's number."""
    folder = tmp_path_factory.mktemp("corridors")
    write(folder / "map.txt", CORRIDORS)
    write_bot(folder / "a.py", turn="reply['debug'] = dict(note=f'note {turn}', cells=[[10, 1, 1]])")
    write_bot(folder / "b.py", turn="print('line\\n' * 30, turn, file=sys.stderr)")
    arena("play", "tron", "a.py", "b.py", "--map", "map.txt", "--html", "match.html", cwd=folder)
    return folder / "match.html"


@pytest.mark.parametrize("game", game_names())
def test_each_game_opens_seeks_and_switches_view(page, here, game):
    arena("play", game, "baseline", "random", "--option", "max_turns=12", "--html", "match.html")
    open_page(page, here / "match.html")
    assert page.locator(".name").all_text_contents() == ["baseline", "random"]
    assert page.locator(".action").first.text_content()
    start = picture(page)
    page.fill("#scrub", "6")
    assert turn(page) == "Turn 7 of 12"
    truth = picture(page)
    assert truth != start
    page.select_option("#viewpoint", "1")
    assert (picture(page) != truth) == (game in ("ants", "pacman"))
    page.select_option("#viewpoint", "")
    page.click("#theme")
    page.click("#theme")
    assert picture(page) == truth
    for measure in page.locator("#measure option").all_text_contents():
        page.select_option("#measure", label=measure)
    page.click("#first")
    assert picture(page) == start

    page.set_viewport_size({"width": 360, "height": 740})
    wait_until(lambda: page.locator("#board").bounding_box()["width"] <= 360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#board").bounding_box()["height"] > 100


def test_keys_buttons_and_the_chart_seek(page, corridors):
    open_page(page, corridors)
    keys = {"ArrowRight": "Turn 2", "End": "End", "ArrowLeft": "Turn 8", "Shift+ArrowLeft": "Turn 1"}
    for key, expected in keys.items():
        page.keyboard.press(key)
        assert turn(page).startswith(expected)
    page.click("#forward")
    assert page.locator(".note").first.text_content() == "note 2"
    assert page.locator(".action").all_text_contents() == ["E", "E"]
    page.click("#chart")
    assert turn(page) == "Turn 5 of 8"
    page.keyboard.press("+")
    assert page.input_value("#speed") == "2"
    page.keyboard.press(" ")
    page.wait_for_selector("#turn:has-text('End, after 8 turns')")
    assert page.inner_text("#ending") == "a won after 8 turns. b hit a wall, a trail or another cycle."
    assert page.locator(".rank").all_text_contents() == ["winner", "place 2"]


def test_it_plays_on_opening_and_the_address_links_to_a_turn(page, corridors):
    open_page(page, corridors, "")
    page.wait_for_selector("#turn:has-text('End')")
    page.fill("#scrub", "3")
    page.keyboard.press("v")
    page.wait_for_url(re.compile("#turn=4&seat=0$"))
    before = picture(page)
    open_page(page, corridors, "#turn=4&seat=0")
    assert (turn(page), page.input_value("#viewpoint"), picture(page)) == ("Turn 4 of 8", "0", before)
    for fragment, expected in [("#turn=99", "End"), ("#turn=-3", "Turn 1"), ("#turn=x&seat=7", "Turn 1")]:
        open_page(page, corridors, fragment)
        assert turn(page).startswith(expected)


def test_the_address_keeps_up_with_playback(page, corridors):
    page.clock.install()
    open_page(page, corridors)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    page.select_option("#speed", "0.25")
    page.keyboard.press(" ")
    page.clock.run_for(2200)
    assert (turn(page), page.is_visible("#ending")) == ("Turn 6 of 8", False)
    assert page.evaluate("location.hash") in ("#turn=5", "#turn=6")


@pytest.mark.parametrize("control", ["#speed", "#viewpoint", "#measure", "#theme", ".log summary >> nth=1"])
def test_space_plays_after_a_control_was_used(page, corridors, control):
    open_page(page, corridors, "#turn=8")
    page.click(control)
    if page.locator("select:open").count():
        page.keyboard.press("Enter")
    page.keyboard.press(" ")
    page.wait_for_selector("#turn:has-text('End')")
    assert page.locator("select:open").count() == 0


def test_a_log_opens_at_its_end_and_a_seat_s_view_has_no_output_of_another(page, corridors):
    open_page(page, corridors)
    page.locator(".log summary").last.click()
    log = page.locator(".log pre").last
    wait_until(
        lambda: log.evaluate(
            "log => log.scrollTop && log.scrollHeight - log.scrollTop - log.clientHeight < 1"
        )
    )
    for seat in (0, 1):
        page.select_option("#viewpoint", str(seat))
        shown = page.inner_text("#seats")
        assert ("note 1" in shown, "line" in shown) == (seat == 0, seat == 1)
        assert [action.is_visible() for action in page.locator(".action").all()] == [seat == 0, seat == 1]


def test_thoughts_are_drawn_in_their_cell_for_their_seat(page, corridors):
    def pixel():
        return page.evaluate(
            """() => { const board = document.getElementById('board');
            return [...board.getContext('2d').getImageData(board.width * 10.5 / 12, board.height * 0.3, 1, 1).data] }"""
        )

    open_page(page, corridors)
    red, _, blue, _ = pixel()
    assert blue - red > 100
    page.click("#thoughts")
    assert pixel() == [255] * 4
    page.click("#thoughts")
    page.select_option("#viewpoint", "1")
    assert pixel() == [255] * 4


def test_html_from_bots_stays_text_and_can_be_left_out(page, here):
    noisy = f"reply['debug'] = dict(note={HTML!r})\nif turn == 2:\n    sys.exit({HTML!r})"
    write_bot(here / "a.py", turn=noisy)
    write_bot(here / "b.py", turn=f"if turn == 2:\n    reply['action'] = {HTML!r}")
    match = only_match([{"name": HTML, "path": "a.py"}, "b.py"])
    write(here / "match.html", replay_page(match))
    open_page(page, here / "match.html")
    for selector in ("h1", ".name", ".note", ".fault span", ".log pre", "#viewpoint"):
        assert HTML in page.locator(selector).first.text_content()
    page.click("text=crash in turn 2")
    page.wait_for_selector("#turn:has-text('Turn 2')")
    assert page.locator(".action").all_text_contents() == ["no answer", HTML]
    assert f"The process of {HTML} died. b made an illegal move." in page.text_content("#ending")
    assert page.locator("img").count() == 0

    write(here / "public.html", replay_page(match, private=False))
    open_page(page, here / "public.html")
    assert page.locator(".fault a").first.text_content() == "crash in turn 2"
    assert set(page.locator(".note, .fault span, .log pre").all_text_contents()) == {""}


def test_a_match_that_never_began(page, here):
    write(here / "a.py", "assert False")
    arena("play", "tron", "a.py", "random", "--html", "match.html")
    open_page(page, here / "match.html", "")
    assert turn(page).startswith("End, after 0 turns")
    assert page.locator(".fault a").first.text_content() == "crash at start-up"


def test_a_long_tron_match_is_small(here):
    lanes = [f"#{seat}{' ' * 47}#" if row == 0 else f"#{' ' * 48}#" for seat in "1234" for row in range(11)]
    wall = ["#" * 50]
    rows = [*wall, *(row for at in range(0, 44, 11) for row in lanes[at : at + 11] + wall)]
    write(here / "map.txt", "\n".join([f"50 {len(rows)}", *rows]))
    done = arena("play", "tron", "baseline", "--map", "map.txt", "--html", "match.html")
    assert int(re.search(r"after (\d+) turns", done.stdout)[1]) > 500
    assert (here / "match.html").stat().st_size < 60_000


def mutated(value, dice, depth=0):
    if dice.random() < 0.1 or depth > 3:
        return dice.choice(
            [None, 0, 2.5, [], {}, "", "short", "é😀" * 9, "a long row of text, " * 2, [*range(9)]]
        )
    if isinstance(value, dict):
        kept = {key: mutated(item, dice, depth + 1) for key, item in value.items() if dice.random() < 0.95}
        return kept | {dice.choice("abc0"): mutated(None, dice, depth + 1)}
    if isinstance(value, list):
        value = [mutated(item, dice, depth + 1) if dice.random() < 0.3 else item for item in value]
    if isinstance(value, list | str):
        start, added = dice.randint(0, len(value)), dice.randrange(3)
        return (
            value[:start]
            + ("x" if isinstance(value, str) else [7]) * added
            + value[start + dice.randrange(3) :]
        )
    return value


def test_the_browser_rebuilds_every_frame_from_its_patches(page):
    dice, series, values = random.Random(0), PatchSeries(), [None]
    for step in range(3000):
        values.append(
            mutated(values[-1], dice) if step % 30 else {"a": [*range(20)], "b": "text " * 6, "c": {}}
        )
        series.add(values[-1])
    page.add_script_tag(content=asset("patches.js"))
    rebuilt = page.evaluate(
        "text => JSON.stringify(applyPatches(JSON.parse(text)))", json.dumps(series.patches)
    )
    assert json.loads(rebuilt) == values[1:]
    assert len(json.dumps(series.patches)) < len(json.dumps(values))


def test_the_page_of_a_stored_match_offers_the_command_for_its_turn(page, here, command):
    match = only_match([{"name": "baseline"}, "random"])
    open_page(page, write(here / "match.html", replay_page(match)), "#turn=3")
    page.click("#play-on summary")
    page.keyboard.press("ArrowRight")
    save, play_on = page.inner_text("#play-on pre").split("\n\n")
    command(*save.split()[1:])
    assert play_on.startswith("arena play tron BOT BOT --from ")
    assert Position.load(play_on.split()[-1]) == match.position(4)
    page.keyboard.press("End")
    assert page.is_hidden("#play-on")
    assert 'id="play-on"' not in replay_page(match, private=False)


def test_a_match_shows_itself_in_a_notebook_and_saves_its_position(page, here):
    first = play("tron", ["baseline"], seed=2**70)
    match = play("tron", [type(HTML, (Roomy,), {})], start=first.position(5))
    page.goto(write(here / "notebook.html", f"<h1>A cell</h1>{match._repr_html_()}").as_uri())
    frame = page.frame_locator("iframe")
    frame.locator("#first").click()
    frame.locator("#scrub").fill("6")
    frame.locator("#turn").click()
    assert frame.locator("#turn").text_content().startswith("Turn 7 of")
    assert "played on from turn 5" in frame.locator(".heading").text_content()
    frame.locator("#play-on summary").click()
    with page.expect_download() as download:
        frame.locator("#play-on a").click()
    assert Position.load(download.value.path()) == replace(match.position(7), state_hash="")
