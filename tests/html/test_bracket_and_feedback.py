"""The bracket, the chart of ranks and each team's feedback, in a browser."""

import base64
import gzip
import re

import pytest
from harness import CORRIDORS, write, write_bot
from playwright.sync_api import expect

import arena
from arena.views.html.feedback import _folder_names

TEAMS = ["ada", "<b>/bob", "cy", "dee"]
"""Each lasts longer than the next. The last one crashes."""


def secret(team):
    return f"secret-{TEAMS.index(team)}"


@pytest.fixture(scope="module")
def cup(module_folder):
    turn = """
        print(params['secret'], file=sys.stderr)
        reply['debug'], reply['metrics'] = dict(note=params['secret']), {params['secret'].replace('-', '_'): 1}
        if turn > params['lasts']: reply['action'] = 'N' if params['lasts'] else sys.exit(params['secret'])
        """
    path = str(write_bot(module_folder / "bot.py", turn=turn))
    bots = [
        {"name": team, "path": path, "params": {"secret": secret(team), "lasts": 3 - number}}
        for number, team in enumerate(TEAMS)
    ]
    maps = [str(write(module_folder / "lanes.txt", CORRIDORS))]
    settings = {"name": "cup", "game": "tron", "format": "swiss", "rounds": 3, "maps": maps}
    for night in ({"bots": bots[1:]}, {"bots": bots, "final": {"top": 4, "pairs": 1}}):
        arena.run(settings | night, out=module_folder / "run", workers=1, progress=False)
    return module_folder / "run"


def all_text(folder):
    pages = "".join(path.read_text("utf-8") for path in folder.rglob("*.html"))
    packed = re.findall(r'octet-stream">([^<]+)', pages)
    return pages + "".join(gzip.decompress(base64.b64decode(each)).decode() for each in packed)


def test_the_bracket_is_revealed_stage_by_stage_and_leads_to_its_replays(cup, here, command, page):
    command("view", cup, "--export", "site", "--replays", 6)
    page.goto((here / "site/index.html").as_uri())
    expect(page.locator(".games a[href]")).to_have_count(6)
    expect(page.locator("#history-0 g title")).to_have_text(
        ["dee: 3, 4", "cy: 2, 3", "<b>/bob: 1, 2", "ada: 1"]
    )
    page.get_by_text("Present it").click()
    names, points, winner = (
        page.locator(f".bracket {part}:visible") for part in (".who", ".outcome", ".champion b")
    )
    expect(names).to_have_text(["ada", "dee", "<b>/bob", "cy"])
    expect(points).to_have_count(0)
    assert page.locator(".knockout").bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 800}
    page.keyboard.press("Space")
    expect(points).to_have_text(["2", "0", "2", "0"])
    expect(winner).to_have_count(0)
    page.locator(".stage:target .games a").first.click()
    expect(page.locator("h1")).to_contain_text("<b>/bob")
    page.go_back()
    expect(winner).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(winner).to_have_text("ada")


def test_each_team_gets_all_of_its_own_and_nothing_of_another(cup, here, command, page):
    command("feedback", cup, "--out", "feedback")
    folders = _folder_names(TEAMS)
    assert sorted(path.name for path in (here / "feedback").iterdir()) == sorted(folders.values())
    for team, name in folders.items():
        assert set(re.findall(r"secret[-_](\d)", all_text(here / "feedback" / name))) == {secret(team)[-1]}
    page.goto((here / "feedback/cy/index.html").as_uri())
    expect(page.locator(".matches .outcome")).to_have_text(["lost"] * 6)
    for link in page.locator("a[href]:not([href^='#'])").all():
        assert (here / "feedback/cy" / link.get_attribute("href")).is_file()
    page.locator(".play").first.click()
    expect(page.locator(".note:visible")).to_have_text([secret("cy")])
    page.get_by_text("← Report").click()
    expect(page.locator("h1")).to_have_text("cy")
    page.goto((here / "feedback/dee/index.html").as_uri())
    expect(page.locator("#faults-0")).to_contain_text(secret("dee"))


def test_feedback_replaces_only_earlier_feedback_and_stays_out_of_a_site(cup, here, command):
    command("feedback", cup, "--out", "feedback", "--replays", 2)
    (here / "feedback/cy").rename(here / "feedback/renamed")
    marks = write(here / "feedback/dee/marks.txt", "7")
    command("feedback", cup, "--out", "feedback", "--replays", 1)
    assert marks.exists()
    assert not (here / "feedback/renamed").exists()
    assert len([*here.glob("feedback/dee/replays/*")]) == 1
    for around in ("feedback", "."):
        assert "private feedback" in command("view", cup, "--export", around, expect=2)
    command("view", cup, "--export", "site", "--replays", 0)
    assert "is a public site" in command("feedback", cup, "--out", "site/teams", expect=2)
    write(here / "other/ada/index.html", "mine")
    assert "is in the way" in command("feedback", cup, "--out", "other", expect=2)


def test_any_name_gets_a_folder_of_its_own():
    folders = _folder_names(["Team 1", "a", "A", "..", "con", "x/y", "x?y", "é" * 200, "index.html."])
    assert folders["Team 1"] == "Team 1"
    assert len({name.casefold() for name in folders.values()}) == 9
    assert all(re.fullmatch(r"[^./?][^/?]{0,70}[^.]", name) and name != "con" for name in folders.values())
