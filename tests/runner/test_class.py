"""A made-up class, from its download to its marks and its site."""

import base64
import gzip
import re
import shutil

import pytest
from harness import ROOT, arena, read_csv, write, write_bot
from made_up_class import bot_source, write_class, zipped

from arena import load

CLASS = """
game: tron
format: gauntlet
rounds: 1
options: {max_turns: 40}
bots: [random, {path: submissions.zip, from: canvas, roster: roster.csv, challenger: true}]
"""


@pytest.fixture(scope="module")
def played(module_folder):
    folder = module_folder / "class"
    students = write_class(folder, 20)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(module_folder / "cache"))
        # A first run without the roster leaves matches and history in which bots are named after students.
        for text in (CLASS.replace("roster: roster.csv, ", ""), CLASS):
            write(folder / "class.yaml", text)
            arena("run", "class.yaml", "--workers", 1, cwd=folder)
    return folder, students


@pytest.fixture
def students(played, here):
    """The class after its run, in the current folder."""
    shutil.copytree(played[0], here, dirs_exist_ok=True)
    return played[1]


def manuals_recipe(marker):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/instructors.md").read_text("utf-8"))
    (recipe,) = (block for block in blocks if marker in block)
    return recipe


def test_each_row_of_the_roster_has_its_bots_results(students):
    rows = read_csv("results/class/students.csv")
    assert list(rows[0]) == [
        *read_csv("roster.csv")[0],
        "game",
        "bot",
        "late",
        "rank",
        "elo",
        "score",
        "note",
    ]
    assert [row["ID"] for row in rows] == [each.id for each in students if each.kind != "no row"]
    leaderboard = {row["bot"]: row for row in read_csv("results/class/leaderboard.csv")}
    for row, student in zip(rows, students, strict=False):
        if student.kind in ("missing", "pdf only", "text entry"):
            assert (row["bot"], row["late"], row["score"]) == ("", "", "")
            assert row["note"].startswith("No bot was handed in")
        else:
            assert row["bot"] == student.team or student.kind == "no team"
            assert row["late"] == str(int(student.kind == "late"))
            assert all(row[key] == leaderboard[row["bot"]][key] for key in ("rank", "elo", "score", "note"))
    assert load("results/class").students()["SIS User ID"][0] == rows[0]["SIS User ID"] == "001000137"


def test_the_manuals_recipe_gives_what_canvas_imports(students):
    exec(manuals_recipe('"Section"'), {})
    rows = read_csv("marks.csv")
    # Canvas wants these first, and takes any further column for an assignment.
    assert list(rows[0]) == ["Student", "ID", "Section", "Tournament"]
    marks = {row["ID"]: float(row["Tournament"]) for row in rows}
    assert list(marks) == [each.id for each in students if each.kind != "no row"]
    by_kind = {each.kind: marks.get(each.id) for each in students}
    assert by_kind["missing"] == by_kind["pdf only"] == 0
    assert by_kind["cut zip"] < by_kind["resubmitted"] <= 100


def test_a_site_names_no_student(students, here, command):
    command("view", "results/class", "--export", "site", "--replays", "all")

    def texts(page):
        text = page.read_text("utf-8")
        packed = re.findall(r"H4sI[A-Za-z0-9+/=]+", text)
        assert packed or page.parent.name != "replays"
        return [page.name, text, *(gzip.decompress(base64.b64decode(each)).decode() for each in packed)]

    def named_in(folder):
        pages = [text.lower() for page in folder.rglob("*.html") for text in texts(page)]
        return {found for text in pages for found in re.findall(r"student[ _-]?0\d\d|73100\d\d|login7", text)}

    assert len(list(here.glob("site/replays/*"))) == 22
    assert named_in(here / "site") == set()
    command("view", "results/class", "--export", "private", "--with-logs")
    assert {students[0].name.lower(), students[0].id} <= named_in(here / "private")


def test_renaming_teams_and_the_download_replays_nothing(students, here, command):
    (here / "submissions.zip").rename(here / "final.zip")
    write(here / "class.yaml", CLASS.replace("submissions", "final"))
    first, second = students[0].team, students[2].team
    roster = (here / "roster.csv").read_text("utf-8").replace(first, "Zinc Zebras").replace(second, first)
    write(here / "roster.csv", roster)
    runs = len(load("results/class").history())
    assert "Would play 0 matches" in command("run", "class.yaml", "--dry-run")
    said = command("run", "class.yaml")
    assert "Played 0 matches and reused 22" in said
    assert "has changed" not in said
    assert [row["bot"] for row in read_csv("results/class/students.csv")[:3:2]] == ["Zinc Zebras", first]
    history = load("results/class").history()
    assert (len(history), second in set(history.bot)) == (runs, False)


def test_the_rosters_text_stays_text_and_moodle_gets_its_columns(here, command):
    (here / "all.zip").write_bytes(zipped({"Student A_11_assignsubmission_file/bot.py": bot_source(1)}))
    header = "Identifier,Full name,Grade,Last modified (grade),team,Score,=sum,=sum"
    write(here / "roster.csv", f"{header}\nParticipant 11,Student A,,-,=Red,@1,a,b\nParticipant 12,B,,-,,,,")
    write(here / "class.yaml", CLASS.replace("submissions", "all").replace("canvas", "moodle"))
    command("run", "class.yaml")
    row, _ = read_csv("results/class/students.csv")
    expected = {
        "team": "'=Red",
        "roster_Score": "'@1",
        "'=sum": "a",
        "'=sum_2": "b",
        "bot": "'=Red",
        "late": "",
    }
    assert row.items() >= expected.items()
    exec("\n".join([*manuals_recipe('"Section"').splitlines()[:-1], manuals_recipe('"Identifier"')]), {})
    assert [(each["Identifier"], each["Grade"]) for each in read_csv("marks.csv")] == [
        ("Participant 11", "100.0"),
        ("Participant 12", "0.0"),
    ]
    assert "Last modified (grade)" in read_csv("marks.csv")[0]

    table = here / "results/class/students.csv"
    table.write_bytes(table.read_bytes().replace(b"note\n", b"note,my mark\n"))
    assert "students.csv would be overwritten" in command("run", "class.yaml", expect=2)


def test_the_check_and_the_dry_run_tell_who_is_unusable(students, command):
    teams = {each.kind: each.team for each in students}
    said = command("run", "class.yaml", "--dry-run")
    assert f"unusable: 1 of 12 entrants ({teams['cut zip']})" in said
    assert "arena check class.yaml" in said
    said = command("check", "class.yaml", expect=1)
    assert re.findall(r"(?m)^FAILED +(\w+ \w+)", said) == sorted([teams["cut zip"], teams["crashing"]])
    for line in (
        rf"ok +{teams['zipped']} +Student 006/bot.py",
        rf"ok +{teams['late']} +bot.py \(late\)",
        rf"FAILED +{teams['crashing']} +7310010.py\n +crash at start-up: .*ModuleNotFoundError",
        r"3 students without a bot\n +Student 009 \(7310009\)",
        r"not entered: student012 \(7310012\): report.pdf",
        "2 of 12 entrants failed",
    ):
        assert re.search(line, said)


def test_the_check_builds_each_bot_and_tries_both_seats(here, command):
    write_bot(here / "lopsided.py", turn="assert seat == 0")
    write(here / "made/bot.yaml", "build: [python, -c, 'exit(\"no rule\")']\ncommand: ./bot")
    write(here / "Cup.yaml", "game: tron\nbots: [lopsided.py, made]")
    said = command("check", "Cup.yaml", expect=1)
    assert "in seat 1, crash in turn 1" in said
    assert "| no rule" in said
    write(here / "Cup.yaml", "game: tron\nbots: [random]")
    assert "no problem" in command("check", "Cup.yaml")
    assert "its own settings" in command("check", "Cup.yaml", "--sandbox", expect=2)
    assert "Missing argument 'BOT'" in command("check", "lopsided.py", expect=2)
