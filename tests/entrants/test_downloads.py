"""A class's download from Canvas or Moodle, and its roster, as far as the entrants that they give."""

import io
import os
import re
import zipfile

import pytest
from harness import write
from made_up_class import tarred, zipped

from arena.entrants import archives
from arena.entrants.course import download, roster
from arena.entrants.course.naming import NAMINGS
from arena.entrants.events import read_tournament
from arena.entrants.versions import contents_of
from arena.errors import InputError


@pytest.fixture
def enter(here):
    """A function that returns the entrants by name. It keeps the last `warnings` and the roster's `rows`."""

    def enter(files, table=None, platform="canvas", seed=0, **keys):
        if files is not None:
            (here / "all.zip").write_bytes(zipped(files))
        if table is not None:
            (here / "roster.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
        entry = {"path": "all.zip", "from": platform, "roster": table and "roster.csv", **keys}
        warnings = []
        (event,) = read_tournament(
            {"game": "tron", "seed": seed, "bots": ["baseline", entry]}, warnings.append
        ).events
        enter.warnings, enter.rows = "\n".join(warnings), event.rosters and event.rosters[0].students
        return {each.name: each for each in event.entrants[1:]}

    return enter


def files_of(entrant):
    return {name: (entrant.recipe.root / name).read_text() for name in entrant.recipe.files}


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("aa_12345_678_myTeam.py", ("aa", "12345", "myTeam.py", False)),
        ("aa_LATE_12345_678_myTeam-1.py", ("aa", "12345", "myTeam.py", True)),
        ("late_12345_678_bot-2.tar.gz", ("late", "12345", "bot.tar.gz", False)),
        ("aa_12345_678_bot.tar-2.gz", ("aa", "12345", "bot.tar.gz", False)),
        ("aa_12345_678_bot-0b5e7c1a-1111-2222-3333-0123456789ab.py", ("aa", "12345", "bot.py", False)),
        ("aa_12345_678_20251234_bot-2026.py", ("aa", "12345", "20251234_bot-2026.py", False)),
        ("team_1_12345_678_bot.py", ("team_1", "12345", "bot.py", False)),
        ("17_12345_678_bot.py", ("17", "12345", "bot.py", False)),
        ("éå_12345_text.html", ("éå", "12345", "", False)),
        ("aa_LATE_12345_link.html", ("aa", "12345", "", True)),
        ("anon_x7Qa2_678_bot.py", ("anon_x7Qa2", "anon_x7Qa2", "bot.py", False)),
        ("LATE_anon_x7Qa2_678_bot.py", ("anon_x7Qa2", "anon_x7Qa2", "bot.py", True)),
        ("A a_12_assignsubmission_file/src/bot-1.py", ("A a", "12", "src/bot-1.py", None)),
        ("A a_12_assignsubmission_file_/bot.py", ("A a", "12", "bot.py", None)),
        ("A a_12_assignsubmission_file___main__.py", ("A a", "12", "__main__.py", None)),
        ("A a_12_assignsubmission_onlinetext/onlinetext.html", ("A a", "12", "", None)),
        ("Default group_assignsubmission_file/bot.py", ("Default group", "", "bot.py", None)),
    ],
)
def test_what_a_files_name_says(name, said):
    upload = NAMINGS["moodle" if "assignsub" in name else "canvas"].read(name)
    assert (upload.student, upload.id, upload.original_file, upload.late) == said


UPLOADS = {
    "aa_101_10_bot-1.py": "# new",
    "aa_101_9_bot.py": "# old",
    "aa_101_11_helper-3.py": "'level-1.txt', 'level-2.txt'",
    "aa_101_12_level-1.txt": "1",
    "aa_101_13_level-2.txt": "2",
    "bb_LATE_102_20_bot.py": "",
    "bb_103_21_bot.py": "",
    "cc_104_22_report.pdf": "",
    "dd_105_23_all.zip": zipped({"report.pdf": ""}),
    "studenttest_106_24_bot.py": "",
    "notes.txt": "",
}


@pytest.mark.parametrize("form", ["all.zip", "all.tgz", "folder"])
def test_each_students_files_make_one_bot(here, enter, form):
    (here / "all.tgz").write_bytes(tarred({f"submissions/{name}": data for name, data in UPLOADS.items()}))
    zipfile.ZipFile(io.BytesIO(zipped(UPLOADS))).extractall(here / "folder")
    found = enter(UPLOADS, path=form)
    assert {name: bot.late for name, bot in found.items()} == {
        "aa": False,
        "bb (102)": True,
        "bb (103)": False,
    }
    assert files_of(found["aa"]) == {
        "bot.py": "# new",
        "helper.py": UPLOADS["aa_101_11_helper-3.py"],
        "level-1.txt": "1",
        "level-2.txt": "2",
    }
    assert "bot.py was uploaded 2 times, and the last upload, bot-1.py, counts." in found["aa"].note
    assert found["aa"].recipe.shown_home() == str(here / form / "aa_101")
    for skipped in ("cc (104): report.pdf", "dd (105): all.zip", "Test Student", "notes.txt"):
        assert skipped in enter.warnings


def test_a_huge_or_broken_hand_in_costs_only_its_student(here, enter, monkeypatch):
    monkeypatch.setattr(archives, "BOT_LIMIT", archives.BOT_LIMIT._replace(mebibytes=1))
    monkeypatch.setattr(download, "DOWNLOAD_LIMIT", download.DOWNLOAD_LIMIT._replace(mebibytes=1))
    files = {
        "huge_1_assignsubmission_file/bot.py": "#" * (2 << 20),
        "escape_2_assignsubmission_file/../../planted.py": "",
        zipfile.ZipInfo("damaged_3_assignsubmission_file/bot.py"): "# as sent",
        "vague_4_assignsubmission_file/one.py": "",
        "vague_4_assignsubmission_file/two.py": "",
        "sound_5_assignsubmission_file/bot.py": "#" * (1 << 19),
    }
    (here / "all.zip").write_bytes(zipped(files).replace(b"# as sent", b"# flipped"))
    found = enter(None, platform="moodle")
    reasons = {
        "huge": "over 1 MiB",
        "escape": "leads out",
        "damaged": "CRC",
        "vague": f"all.zip{os.sep}vague_4: does not",
    }
    assert {name: reason for name, reason in reasons.items() if reason in found[name].absence} == reasons
    assert found["sound"].recipe
    with pytest.raises(InputError, match=r"all.zip: unpacks to over 1 MiB .* in parts"):
        enter({f"a_{n}_assignsubmission_file/bot.py": "#" * (1 << 19) for n in range(3)}, platform="moodle")


@pytest.mark.posix
def test_a_lone_file_may_be_an_executable(enter):
    assert enter({"aa_101_1_bot-1": "#!/bin/sh"})["aa"].recipe.command == ("./bot",)


def test_a_team_plays_its_latest_bot(enter):
    files = {
        "aa_101_12_bot.py": "# later",
        "bb_102_9_bot.py": "# earlier",
        "cc_LATE_103_13_report.pdf": "",
        "dd_104_20_bot.py": "# same",
        "ee_LATE_105_21_bot-1.py": "# same",
    }
    found = enter(files, "ID,Team\n101,Red\n102,red \n103,RED\n104,Blue\n105,Blue\n106,Green")
    assert files_of(found["Red"]) == {"bot.py": "# later"}
    assert found["Red"].note == (
        "The latest hand-in plays, by aa (101). Passed over: bb (102). cc (103) handed in no bot, only report.pdf."
    )
    assert (found["Red"].late, found["Blue"].late, found["Blue"].note) == (False, False, "")
    assert [(row.identity, row.note) for row in enter.rows[2::3]] == [
        (found["Red"].identity, ""),
        ("", "No bot was handed in."),
    ]


def test_identity_and_version_follow_neither_name_nor_uploader_nor_download(here, enter):
    def marks(bot):
        return bot.identity, contents_of(bot.recipe, bot.recipe.root).code

    first = enter({"aa_101_1_bot.py": "# ours"}, "id,team\n101,Red\n102,Red")["Red"]
    files = {"bb_LATE_102_7_bot-4.py": "# ours", "cc_100_8_bot.py": "# ours"}
    (here / "again.zip").write_bytes(zipped(files))
    again = enter(None, "id,team\n100,Red\n102,Blue\n101,Blue", path="again.zip")
    assert marks(again["Blue"]) == marks(first) != marks(again["Red"])
    assert again["Blue"].lineage != again["Red"].lineage


def test_no_name_comes_from_the_download_if_there_is_a_roster(enter):
    files = {"aa_101_1_bot.py": "", "bb_102_2_bot.py": "", "cc_103_3_bot.py": ""}
    alone, taken, unlisted = enter(files, "id,team\n101,\n102,baseline")
    assert all(re.fullmatch("anon-[a-z]{8}", name) for name in (alone, unlisted))
    assert taken == "baseline (team)"
    assert f"cc (103) as {unlisted}" in enter.warnings
    assert list(enter(files, "id,team\n103,\n102,Red\n101,")) == [unlisted, "Red", alone]


def test_pseudonyms_and_identities_cannot_be_worked_out_without_the_seed(enter):
    def hashes(seed):
        (alone, bot), (_, team) = enter(files, "id,team\n101,\n102,Red", seed=seed).items()
        return {alone, bot.identity, team.identity}

    files = {"aa_101_1_bot.py": "", "bb_102_2_bot.py": ""}
    assert hashes(1) == hashes(1)
    assert hashes(1).isdisjoint(hashes(2))


def test_a_knockout_is_seeded_in_the_rosters_order_whatever_the_names(here, enter):
    def ties(*teams):
        rows = "".join(f"\n{id},{team}" for id, team in zip((103, 101, 102), teams, strict=True))
        assert tuple(enter({f"a_{id}_1_bot.py": "" for id in (101, 102, 103)}, f"id,team{rows}")) == teams
        entry = {"path": "all.zip", "from": "canvas", "roster": "roster.csv"}
        (event,) = read_tournament({"game": "tron", "format": "knockout", "bots": [entry]}, print).events
        return [teams.index(bot) for bot in event.new_format().next().bots]

    assert ties("A", "B", "C") == ties("Z", "B", "A") in ([1, 2], [2, 1])


@pytest.mark.parametrize(
    ("team", "exposes"),
    [
        ("Team 7310001", True),
        ("login-b2", True),
        ("FirstoneRules", True),
        ("Lastone's", True),
        ("lasttwo_fïrsttwo", True),
        ("Firsttwo fans", False),
        ("Team 73", False),
    ],
)
def test_a_team_name_that_gives_a_student_away(enter, team, exposes):
    table = f'Student,ID,SIS Login ID,team\n"Lastone, Firstone",7310001,a1,{team}\n"Lasttwo, Firsttwo",73,loginb2,Red'
    enter({"aa_7310001_1_bot.py": ""}, table)
    assert (f"would publish: {team}." in enter.warnings) == exposes


WORKSHEET = """\
Identifier,Full name,Status,Group,Last modified (submission),team
Participant 11,Student A,Submitted for grading - 2 hours late,,"Monday, 5 October 2026, 1:14 PM",Red
Participant 12,Student B,Submitted for grading,,"Monday, 5 October 2026, 11:14 AM",Red
Participant 13,Student C,Submitted for grading,Lab 2,-,Blue
Participant 14,Student D,No submission,,-,Green
"""
MOODLE = {
    "Student A_11_assignsubmission_file/bot.py": "# a",
    "Student B_12_assignsubmission_file/bot.py": "# b",
    "Lab 2_14_assignsubmission_file/bot.py": "# c",
}


def test_moodles_worksheet_tells_the_time_and_the_groups(enter):
    found = enter(MOODLE, WORKSHEET, "moodle")
    assert {name: (files_of(bot)["bot.py"], bot.late) for name, bot in found.items()} == {
        "Red": ("# a", True),
        "Blue": ("# c", False),  # The number in its name is the group's, and not that of participant 14.
    }
    assert enter.warnings == ""


def test_moodles_gradebook_has_only_names_and_tells_no_time(enter):
    table = "First name,Last name,ID number,team\nStudent,A,12,Red\nStudent,B,,Red\nStudent,D,14,Green"
    found = enter(MOODLE, table, "moodle")
    assert (found["Red"].late, "Green" in found) == (None, False)
    assert (
        found["Red"].note == "The hand-in by Student A (11) plays, but that by Student B (12) may be later."
    )
    assert "Arena cannot tell" in enter.warnings


@pytest.mark.parametrize("id_column", ["ID number", "id"])
def test_moodle_finds_a_student_by_name(enter, id_column):
    names = ["Zoë OHare_11", "Lab 2-Ann Lee-Day_12", "Wei Li_13"]
    rows = "O'Hare Zoe,1,Red\nAnn Lee-Day,2,Blue\nWei Li,3,Green\nWei Li,4,Grey"
    files = {f"{name}_assignsubmission_file/bot.py": "" for name in names}
    *teams, namesake = enter(files, f"name,{id_column},team\n{rows}", "moodle")
    assert teams == ["Red", "Blue"]
    assert f"Wei Li (13) as {namesake}" in enter.warnings


def test_a_roster_for_files_that_are_named_by_id(here, enter):
    write(here / "in/Login1/bot.py", "")
    write(here / "in/007.py", "")
    assert list(enter(None, "id,team\nlogin1,Red\n007,Blue", None, path="in/*", name="*!")) == [
        "Red!",
        "Blue!",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_roster_as_spreadsheets_save_it(enter, encoding, delimiter):
    rows = ["Student|ID|TEAM", "    Points Possible||", "Student 1|0101|Équipe", "||", "Test Student|9|"]
    table = "\r\n".join(rows).replace("|", delimiter).encode(encoding)
    assert list(enter({"aa_101_1_bot.py": ""}, table)) == ["Équipe"]
    assert [row.cells for row in enter.rows] == [["Student 1", "0101", "Équipe"]]


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        ("Student,ID\nA,1", {}, r"lacks team.*\n.*Add `team`"),
        ("id,team\n1,Red\n01,Blue", {}, "line 3: '1' is on line 2 too"),
        ("id,team\n1.23457E+16,Red", {}, "line 2: a spreadsheet has rounded"),
        ('id,team\n1,"Red\n2,Blue', {}, "line 3: the student .* Close the quotation mark"),
        (f"id,team\n1,{'x' * 101}", {}, "over 100 characters"),
        ("id,team\n1,\n2,\n3,", {}, "may have 2 students"),
        ("id,team\n,Red", {}, "line 2: this member of 'Red' has no id"),
        ("id,team", {}, "no student"),
        (zipped({}) + b"\0", {}, "not text"),
        (None, {"from": "moodle"}, "holds no file that is named like Moodle's"),
        (None, {"from": "paper"}, "`from` must be canvas or moodle"),
        (None, {"path": "all/*"}, "there is no download"),
        (None, {"rev": "HEAD"}, "nor `rev` with `from`"),
        ("id,team\n1,", {"path": "roster.csv"}, "neither a zip nor a folder"),
        ("id,team\n1,", {"from": None}, "`roster` needs `from"),
    ],
)
def test_a_mistake_is_named(enter, monkeypatch, table, keys, message):
    monkeypatch.setattr(roster, "MAX_STUDENTS", 2)
    with pytest.raises(InputError, match=message):
        enter({"aa_101_1_bot.py": ""}, table, **keys)


def test_the_same_students_twice_need_names_of_their_own(here, enter):
    enter({"aa_101_1_bot.py": ""})
    entry = {"path": "all.zip", "from": "canvas"}
    with pytest.raises(InputError, match="same students"):
        read_tournament({"game": "tron", "bots": [entry, entry]}, print)
    (event,) = read_tournament({"game": "tron", "bots": [entry, entry | {"name": "old-*"}]}, print).events
    assert len({each.identity for each in event.entrants}) == 2
