"""A class's hand-ins, as students send them."""

import stat
import tarfile
import unicodedata
import zipfile
from pathlib import Path

import made_up_class
import pytest
from harness import WINDOWS, read_csv, write, write_bot

import arena
from arena.entrants import archives
from arena.entrants.events import read_tournament
from arena.entrants.versions import contents_of
from arena.errors import InputError
from arena.pathnames import relative


def zipped(path, members):
    """Pack a zip, or a tar file if the path says so."""
    data = (made_up_class.tarred if path and path.suffix.endswith("gz") else made_up_class.zipped)(members)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return data


def entrants(**keys):
    (event,) = read_tournament({"game": "tron", "bots": [{"path": "in/*", **keys}]}, print).events
    return {each.name: each for each in event.entrants}


def files_of(entrant):
    return sorted(relative(name, entrant.recipe.home) for name in entrant.recipe.files)


BOT = {"bot.py": "import helper", "helper.py": ""}


def test_however_it_is_wrapped_it_is_the_same_bot(here):
    def under(prefix):
        return {prefix + name: text for name, text in BOT.items()}

    litter = {
        "__MACOSX/top/._bot.py": "x",
        "top/.DS_Store": "x",
        "Report.pdf": "x",
        "top/env/pyvenv.cfg": "",
        "top/env/a.py": "",
    }
    zipped(here / "in/flat.zip", BOT)
    zipped(here / "in/mac.zip", under("top/") | litter)
    zipped(here / "in/windows.ZIP", under("My Team\\src\\"))
    zipped(here / "in/linux.tar.gz", under("./top/") | litter)
    zipped(here / "in/short.tgz", {"inner.zip": zipped(None, BOT)})
    zipped(here / "in/twice.zip", {"inner.zip": zipped(None, under("top/"))})
    zipped(here / "in/Zoë Å_1234_assignsubmission_file/final (2).zip", under("a/b/"))
    for name, text in under("in/folder/nested/").items():
        write(here / name, text)
    found = entrants()
    assert set(found) == {
        "flat",
        "mac",
        "windows",
        "linux",
        "short",
        "twice",
        "folder",
        "Zoë Å_1234_assignsubmission_file",
    }
    assert {tuple(files_of(each)) for each in found.values()} == {("bot.py", "helper.py")}
    assert len({contents_of(each.recipe, each.recipe.root).code for each in found.values()}) == 1


def test_a_folder_that_the_command_names_is_no_wrapper(here):
    write(here / "in/a/pack/__main__.py", "")
    assert files_of(entrants(command="python -m pack")["a"]) == ["pack/__main__.py"]


def test_accents_in_a_zip_from_a_mac(here):
    name = unicodedata.normalize("NFD", "données.json").encode()
    data = zipped(None, {"bot.py": "", "x" * len(name): "{}"}).replace(
        b"x" * len(name), name
    )  # with no UTF-8 flag
    (here / "in").mkdir()
    (here / "in" / unicodedata.normalize("NFD", "René.zip")).write_bytes(data)
    assert files_of(entrants()["René"]) == ["bot.py", "données.json"]


def test_a_name_that_is_not_utf8_becomes_text(here):
    zipped(here / "in/a.tgz", {"caf\udce9.py": ""})
    assert entrants()["a"].recipe.command == ("python", "caf\ufffd.py")


def link_to(target):
    member = zipfile.ZipInfo("link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return {member: str(target), "link/planted.py": ""}


@pytest.mark.parametrize(
    "name", ["../planted.py", "a/../../planted.py", "..\\planted.py", "{here}/planted.py", "C:\\planted.py"]
)
def test_a_zip_cannot_write_outside_its_folder(here, name):
    zipped(here / "in/a.zip", BOT | {name.format(here=here): "x"})
    zipped(here / "in/b.zip", BOT | link_to(here))
    zipped(here / "in/c.tgz", BOT | {name.format(here=here): "x"})
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(here)
    zipped(here / "in/d.tgz", BOT | {link: "", "link/planted.py": ""})
    found = entrants()
    assert "leads out of its folder" in found["c"].absence
    assert not (found["d"].recipe.root / "link").is_symlink()
    assert f"{Path('in/a.zip')}: holds" in found["a"].absence
    assert "leads out of its folder" in found["a"].absence
    assert not (found["b"].recipe.root / "link").is_symlink()
    assert list(here.rglob("planted.py")) == []


def test_a_zip_cannot_unpack_past_the_limit(here, monkeypatch):
    monkeypatch.setattr(archives, "BOT_LIMIT", archives.BOT_LIMIT._replace(mebibytes=1))
    large = zipped(here / "in/honest.zip", {"bot.py": "#" * (2 << 20)})
    (here / "in/lying.zip").write_bytes(
        large.replace((2 << 20).to_bytes(4, "little"), (99).to_bytes(4, "little"))
    )
    zipped(here / "in/large.tgz", {"bot.py": "#" * (2 << 20)})
    header = tarfile.TarInfo("bot.py")
    header.pax_headers = {"comment": "#" * (5 << 20)}
    zipped(here / "in/header.tgz", {header: ""})
    found = entrants()
    assert all("unpacks to over 1 MiB" in found[name].absence for name in ("honest", "large", "header"))
    assert "cannot be unpacked" in found["lying"].absence
    assert [path.name for path in archives.cache_folder("zips").glob("*/*")] == ["lock"] * 4


def test_each_broken_hand_in_has_its_reason(here):
    whole = zipped(None, BOT)
    locked = bytearray(whole)
    locked[whole.index(b"PK\x01\x02") + 8] |= 1
    (here / "in/empty").mkdir(parents=True)
    (here / "in/cut.zip").write_bytes(whole[:60])
    (here / "in/short.tgz").write_bytes(made_up_class.tarred(BOT)[:60])
    (here / "in/renamed.tar.gz").write_bytes(whole)
    (here / "in/locked.zip").write_bytes(locked)
    write(here / "in/notebook.ipynb", "{}")
    zipped(here / "in/clash.zip", {"a": "", "a/b": ""})
    zipped(here / "in/vague.zip", {"one.py": "", "two.py": ""})
    zipped(here / "in/typo.zip", BOT | {"bot.yaml": "comand: x"})
    zipped(here / "in/other.zip", BOT | {"bot.yaml": "protocol: ants-2011"})
    reasons = {
        "empty": "holds no files",
        "cut": "Zip the bot again",
        "short": "cannot be unpacked",
        "renamed": "Not a gzipped file",
        "locked": "has a password",
        "notebook": "is not a .py",
        "clash": "cannot be unpacked",
        "vague": f"{Path('in/vague.zip')}: does not say how",
        "typo": f"{Path('in/typo.zip/bot.yaml')}, line 1: unknown key",
        "other": "is for ants, not tron",
    }
    found = entrants()
    assert {name: reason for name, reason in reasons.items() if reason in found[name].absence} == reasons


def test_documents_are_no_bots(here, capsys):
    write(here / "in/essay.pdf", "%PDF").chmod(0o755)
    write(here / "in/folder/report.docx", "")
    zipped(here / "in/packed.zip", {"top/README": "", "top/plot.png": ""})
    zipped(here / "in/licensed_to_win.zip", BOT | {"report.pdf": ""})
    assert list(entrants()) == ["licensed_to_win"]
    assert capsys.readouterr().out.count("is not entered: documents are no bot") == 3
    assert list(entrants(build="make", command="./bot")) == ["licensed_to_win"]


def test_a_text_file_may_be_the_settings_of_a_command(here):
    write(here / "in/bold/settings.txt", "")
    assert files_of(entrants(command="python settings.txt")["bold"]) == ["settings.txt"]


def test_the_instructors_keys_override_and_the_instructors_mistakes_stop_the_run(here):
    zipped(here / "in/a.zip", BOT | {"bot.yaml": "command: python helper.py\nparams: {depth: 9, own: 1}"})
    entrant = entrants(command="python bot.py", params={"depth": 2})["a"]
    assert (entrant.recipe.command, entrant.params) == (("python", "bot.py"), {"depth": 2, "own": 1})
    for protocol, message in [("tron2010", "Did you mean 'tron-2010'"), ("tbp", "is for tetris")]:
        with pytest.raises(InputError, match=message):
            entrants(protocol=protocol)


def test_no_hand_in_brings_anothers_files(here):
    write(here / "secret.json", "{}")
    write(here / "in/bob/bot.py", "")
    write(here / "in/random.py", "")
    write(here / "in/single.py", "import random, bob.bot\n'*.py'")
    write(here / "in/folder/bot.py", "'../bob/bot.py'")
    write(here / "in/folder/bot.yaml", "files: [../bob]")
    if not WINDOWS:
        (here / "in/folder/linked").symlink_to(here / "in/bob")
    zipped(here / "in/zip.zip", {"bot.py": "", "bot.yaml": "files: [secret.json]"})
    found = entrants()
    assert files_of(found["single"]) == ["single.py"]
    assert files_of(found["folder"]) == files_of(found["zip"]) == ["bot.py", "bot.yaml"]


def test_a_class_gets_one_table_and_a_late_hand_in_plays_only_its_own_matches(here, capsys):
    def run(tournament):
        arena.run(tournament, workers=1)
        return capsys.readouterr().err

    source = write_bot(
        here / "template.txt", top="import helper", start="assert helper.TEAM == params['team']"
    ).read_text()

    def hand_in(team, helper=None):
        settings = {"bot.yaml": f"params: {{team: {team}}}", "helper.py": helper or f"TEAM = {team!r}"}
        zipped(
            here / f"in/{team}.zip",
            {f"{team}/{name}": text for name, text in ({"bot.py": source} | settings).items()},
        )

    hand_in("Team Å")
    hand_in("b")
    hand_in("typo", "TEAM = = 1")
    write(here / "in/cut.zip", "PK")
    write(
        here / "class.yaml",
        """
        game: tron
        format: gauntlet
        rounds: 1
        options: {max_turns: 3}
        bots: [random, {path: in/*, challenger: true}]
        """,
    )
    assert "Played 8 matches" in run("class.yaml")
    rows = {row["bot"]: row for row in read_csv("results/class/leaderboard.csv")}
    assert [rows[name]["faults"] for name in ("Team Å", "b", "typo", "cut")] == ["0", "0", "2", "2"]
    assert "cannot be unpacked" in rows["cut"]["note"]
    assert "SyntaxError" in rows["typo"]["note"]
    assert str(Path("in/typo.zip/typo/helper.py")) in (here / "results/class/report.html").read_text("utf-8")
    write(
        here / "all.yaml",
        "game: tron\nrounds: 1\noptions: {max_turns: 3}\nbots: [random, in/typo.zip, in/c*.zip]",
    )
    run("all.yaml")
    assert (
        "SyntaxError" in {row["bot"]: row for row in read_csv("results/all/leaderboard.csv")}["typo"]["note"]
    )
    hand_in("late")
    assert "Played 2 matches and reused 8" in run("class.yaml")
