"""Which of several files is taken for the bot, and what the row's note says of that."""

import pytest
from harness import read_csv, write
from made_up_class import zipped

from arena.entrants.events import read_tournament
from arena.errors import InputError

TEMPLATE = "def createTeam(first, second, red):\n    return []\n"
BERKELEY = {"protocol": "berkeley", "framework": "course"}


def entrant_of(here, files, **keys):
    write(here / "course/capture.py", ""), write(here / "course/myTeam.py", TEMPLATE)
    for name, text in (files if isinstance(files, dict) else dict.fromkeys(files, "pass")).items():
        write(here / "ada" / name, text)
    warnings = []
    (event,) = read_tournament(
        {"game": "pacman", "bots": [{"path": "ada", **keys}, "random"]}, warnings.append
    ).events
    entrant = event.entrants[0]
    assert [entrant.note in each for each in warnings] == [True] * bool(entrant.note)
    return entrant


@pytest.mark.parametrize(
    ("files", "chosen", "passed_over"),
    [
        (
            {"myTeam.py": "\ufeff" + TEMPLATE.replace("\n", " \r\n\r\n"), "teams/ada/myTeam.py": "pass"},
            "teams/ada/myTeam.py",
            "myTeam.py (the framework's unchanged template)",
        ),
        ({"myTeam.py": "", "myTeam copy.py": "pass"}, "myTeam copy.py", "myTeam.py (empty)"),
        (["myTeam.py", "myTeam(1).py"], "myTeam.py", "myTeam(1).py (named like a copy)"),
        (["myTeam-9.py", "myTeam (10).py"], "myTeam (10).py", "myTeam-9.py (an earlier copy)"),
        (["myTeam.py", "old/myTeam.py"], "myTeam.py", "old/myTeam.py (in a deeper folder)"),
        (["b/myTeam.py", "a/myTeam.py"], "a/myTeam.py", "b/myTeam.py (later in the alphabet)"),
        (["myTeam.py", "myTeamTest.py", "main.py"], "myTeam.py", ""),
    ],
)
def test_a_team(here, files, chosen, passed_over):
    entrant = entrant_of(here, files, **BERKELEY)
    assert entrant.recipe.main_file == entrant.recipe.command[1] == chosen
    assert entrant.note == (passed_over and f"Chose {chosen} over {passed_over}.")


@pytest.mark.parametrize(
    ("files", "chosen", "passed_over"),
    [
        (["main.py", "bot.py"], "bot.py", "main.py (a less usual name)"),
        (["bot (1).py", "bot.py"], "bot.py", "bot (1).py (named like a copy)"),
        pytest.param(
            ["bot.py", "caf\udce9/bot.py"],
            "bot.py",
            "caf?/bot.py (in a deeper folder)",
            marks=pytest.mark.linux,
        ),
        (["bot (1).py", "helper.py"], "bot (1).py", ""),
        (["setup.py", "src/bot.py"], "setup.py", "src/bot.py (in a deeper folder)"),
        (["main.py", "engine/bot.py", "node_modules/a/main.py"], "main.py", ""),
    ],
)
def test_a_folder(here, files, chosen, passed_over):
    entrant = entrant_of(here, files)
    assert entrant.recipe.main_file == chosen
    assert entrant.note == (passed_over and f"Chose {chosen} over {passed_over}.")


def test_a_template_and_an_unopened_archive_are_noted(here):
    (here / "ada").mkdir()
    (here / "ada/code.zip").write_bytes(zipped({"src/myTeam.py": "pass"}))
    (here / "ada/model.zip").write_bytes(zipped({"weights.bin": ""}))
    (here / "ada/cut.tgz").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"several archives: code\.zip, "):
        entrant_of(here, [], **BERKELEY)
    assert entrant_of(here, {"myTeam.py": TEMPLATE}, **BERKELEY).note == (
        "myTeam.py is the framework's unchanged template. Passed over the myTeam.py in code.zip."
    )


@pytest.mark.linux
def test_a_name_that_is_not_utf8_costs_only_its_bot(here, command):
    for name in ("script\udce9.py", "folder\udce9/bot.py", "inner/\udce9.py"):
        write(here / "in" / name, "pass")
    write(here / "cup.yaml", "game: tron\nrounds: 1\noptions: {max_turns: 2}\nbots: [random, in/*]")
    command("run", "cup.yaml", "--workers", 1)
    notes = {row["bot"]: row["note"] for row in read_csv("results/cup/leaderboard.csv")}
    assert {bot for bot, note in notes.items() if "is not UTF-8" in note} == {"script?", "folder?", "inner"}


def test_a_team_in_its_own_framework_is_not_taken_for_the_template(here):
    entrant = entrant_of(here, {"capture.py": "", "myTeam.py": "real", "old/myTeam.py": "older"})
    assert entrant.recipe.main_file == "myTeam.py"


def test_a_choice_between_frameworks_is_noted(here):
    write(here / "years/2023/capture.py", ""), write(here / "years/2024/capture.py", "")
    entrant = entrant_of(here, ["myTeam.py"], protocol="berkeley", framework="years")
    assert (
        entrant.note == "Chose the framework of 2023/capture.py over 2024/capture.py (later in the alphabet)."
    )


def test_a_bot_that_serves_a_team_by_itself_needs_no_protocol(here):
    entrant = entrant_of(here, {"bot.py": "from arena import sdk", "myTeam.py": TEMPLATE})
    assert (entrant.recipe.protocol, entrant.recipe.main_file) == (None, "bot.py")
