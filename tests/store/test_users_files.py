"""No command overwrites, moves or deletes a file of the user's in an output folder."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import WINDOWS, read_csv, write, write_bot

import arena
from arena.views.files.ownership import RUN_FILES, is_foreign
from arena.views.html.publish import publish

CUP = "{game: tron, rounds: 1, bots: [random, {name: other, builtin: random}]}"
RUN = ["run", "cup.yaml", "--workers", 1, "--out"]
REGRESS = ["regress", "tron", "random", "--against", "random", "--workers", 1]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    arena.run(write(folder / "cup.yaml", CUP), out=folder / "out", workers=1, progress=False)
    return folder


@pytest.fixture(autouse=True)
def beside_a_run(here, finished):
    shutil.copytree(finished, here, dirs_exist_ok=True)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.mark.parametrize("folder", ["docs", "out"])
@pytest.mark.parametrize("name", RUN_FILES)
def test_a_run_is_refused_before_it_changes_anything(command, folder, name):
    write(Path(folder, name), "my thesis")
    before = contents(folder)
    for flags in ([], ["--fresh"], ["--dry-run"]):
        message = command(*RUN, folder, *flags, expect=2)
        assert f"{name} would be overwritten" in message
        assert "another --out" in message
    assert contents(folder) == before


def test_only_what_a_run_wrote_counts_as_its_own(command, here):
    assert not any(is_foreign(here / "out" / name) for name in RUN_FILES)
    table, ours = here / "out/wins.csv", (here / "out/wins.csv").read_bytes()
    for edited in (
        ours.replace(b"\n", b",grade\n"),
        ours.replace(b"\n", b"\r\n"),
        ours[3:],
        ours[:11] + b"\n",
    ):
        table.write_bytes(edited)
        assert is_foreign(table)
    table.write_bytes(b"")  # as after a power cut
    assert not is_foreign(table)
    if not WINDOWS:
        table.unlink()
        table.symlink_to("nowhere")
        assert is_foreign(table)
    command("replay", "out", read_csv("out/matches.csv")[0]["match"], "--html", "out/report.html")
    assert is_foreign(here / "out/report.html")


def test_a_file_that_comes_during_play_is_kept_and_the_others_are_written(command, here):
    write_bot(here / "a.py", start=f"open('{here.as_posix()}/new/wins.csv', 'w').write('mine')")
    write(here / "cup.yaml", "{game: tron, rounds: 1, bots: [random, a.py]}")
    draft = write(here / "new/.matches.csv.part", "mine")
    assert "wins.csv cannot be written: a file that no run wrote" in command(*RUN, "new", expect=1)
    assert (here / "new/wins.csv").read_text("utf-8") == draft.read_text("utf-8") == "mine"
    assert len(read_csv("new/matches.csv")) == 4


def test_a_regression_test_minds_only_the_files_that_it_writes(command, here):
    folder = here / "results/regress-tron-random"
    mine = [write(folder / name, "mine") for name in (".gitignore", "matches.csv", "report.html")]
    assert "report.html would be overwritten" in command(*REGRESS, expect=2)
    mine.pop().unlink()
    command(*REGRESS)
    command(*REGRESS, "--fresh")
    assert [path.read_text("utf-8") for path in mine] == ["mine", "mine"]


def test_fresh_moves_no_other_database_and_a_run_clears_no_other_folder(command, here):
    (here / "a").mkdir()
    with closing(sqlite3.connect("a/arena.sqlite")) as database:
        database.execute("CREATE TABLE grades (name)")
    mine = [write(here / name, "mine") for name in ("b/arena.sqlite/notes", "c/.arena/bots/mine.py")]
    for folder in "ab":
        assert "is not an Arena store" in command(*RUN, folder, "--fresh", expect=2)
    assert "is not Arena's own folder" in command(*RUN, "c", expect=2)
    assert all(path.exists() for path in (here / "a/arena.sqlite", *mine))


def test_an_export_clears_only_its_own_drafts_and_keeps_a_page_that_comes_meanwhile(here):
    ours, mine = (write(here / f"site/.index.html{end}", "") for end in (".arena.part", ".part"))

    def progress(items, unit):
        write(here / "site/index.html", "mine")
        return items

    with pytest.raises(arena.InputError, match="no export wrote it"):
        publish(here / "out", here / "site", private=False, replays=0, progress=progress)
    assert (ours.exists(), mine.exists(), (here / "site/index.html").read_text("utf-8")) == (
        False,
        True,
        "mine",
    )
