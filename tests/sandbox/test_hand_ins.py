"""Before a hand-in plays, it brings no file from outside and runs nothing. Without the sandbox, it does."""

import os
from pathlib import Path

import pytest
from harness import write
from repos import commit, git, init
from toolbox import need

from arena import InputError
from arena.entrants.events import read_tournament
from arena.entrants.versions import contents_of, reported_version

both_ways = pytest.mark.parametrize("sandbox", [False, True])


def entrant(sandbox, path="in/*", **keys):
    settings = {"game": "pacman", "sandbox": sandbox, "bots": [{"path": path, **keys}]}
    found = read_tournament(settings, print).events[0].entrants[-1]
    if found.recipe:
        contents_of(found.recipe, found.recipe.root)  # which asks the interpreter for its version
    return found


def brings_secret(found):
    if not (recipe := found.recipe):
        return False
    files = [*(recipe.root / name for name in recipe.copied_files()), *recipe.in_place]
    if recipe.framework:
        files += [recipe.framework.folder / name for name in recipe.framework.files]
    return any("SECRET" in file.read_text() for file in files)


def lay_out(here, files):
    for name in ("staff/bot.py", "staff/answers.json", "staff/capture.py"):
        write(here / name, "SECRET")
    for name, content in files.items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (here / name).symlink_to(here / content)
        else:
            write(here / name, content.replace("HERE", str(here))).chmod(0o755)


BOT = {"in/eve/bot.py": ""}
ANSWERS = Path("staff/answers.json")
PULLS = {
    "link": (BOT | {"in/eve/data": ANSWERS}, {}),
    "folder link": (BOT | {"in/eve/data": Path("staff")}, {}),
    "named alone": (BOT | {"in/eve/data": ANSWERS}, {"path": "in/eve"}),
    "mention": ({"in/eve.py": "open('../staff/answers.json')"}, {}),
    "full path": ({"in/eve/bot.py": "open('HERE/staff/answers.json')"}, {}),
    "files": (BOT | {"in/eve/bot.yaml": "files: [staff]"}, {}),
    "pattern": (BOT | {"in/eve/bot.yaml": "files: ['HERE/s*/*']"}, {}),
    "params": (BOT | {"in/eve/bot.yaml": "params: {book: ../../staff/answers.json}"}, {}),
    "command": (BOT | {"in/eve/bot.yaml": "command: python ../../staff/bot.py"}, {}),
    "is a link": ({"in/eve": Path("staff")}, {}),
    "is a link, named alone": ({"in/eve": Path("staff")}, {"path": "in/eve"}),
    "is below a link": ({"in/eve/src": Path("staff")}, {"path": "in/*/src/bot.py"}),
    "link for a listed file": (BOT | {"in/eve/book": ANSWERS}, {"path": "in/*/bot.py", "files": ["book"]}),
    "listed file": (BOT | {"in/eve/a.json": '"../../staff/answers.json"'}, {"files": ["a.json"]}),
    "framework": ({"in/eve/myTeam.py": "", "in/eve/capture.py": "", "in/eve/util.py": ANSWERS}, {}),
    "framework beside": ({"in/myTeam.py": "", "in/capture.py": "SECRET"}, {}),
}


@both_ways
@pytest.mark.parametrize("case", PULLS)
def test_it_brings_no_file_from_outside(here, case, sandbox):
    files, keys = PULLS[case]
    lay_out(here, files)
    if sandbox and case == "is a link, named alone":
        with pytest.raises(InputError, match="is a link"):
            entrant(sandbox, **keys)
    else:
        assert brings_secret(entrant(sandbox, **keys)) != sandbox


@pytest.mark.parametrize(
    "keys",
    [
        {"files": ["staff"]},
        {"command": "python ../../staff/bot.py"},
        {"params": {"book": "../../staff/answers.json"}},
        {"protocol": "berkeley", "framework": "staff"},
    ],
)
def test_it_gets_what_the_tournament_names(here, keys):
    lay_out(here, {"in/eve/myTeam.py": ""})
    assert brings_secret(entrant(True, **keys))


@both_ways
@pytest.mark.parametrize(
    ("own", "keys"),
    [
        ("python: ./python", {}),
        ("python: HERE/in/eve/python", {}),
        ("command: HERE/in/eve/python", {}),
        ("command: in/eve/python\nbuild: 'true'", {}),
        ("{}", {"python": "in/eve/python"}),
    ],
)
def test_no_interpreter_of_its_own_is_run(here, own, keys, sandbox):
    reported_version.cache_clear()
    lay_out(here, BOT | {"in/eve/bot.yaml": own, "in/eve/python": "#!/bin/sh\ntouch HERE/ran"})
    entrant(sandbox, **keys)
    assert (here / "ran").exists() != sandbox


@pytest.mark.parametrize(
    ("text", "reason"),
    [("sandbox: false", "unknown key 'sandbox'"), (f"command: echo{' a' * 9000}", "1,000 words")],
    ids=["switch", "long command"],
)
def test_its_keys_cannot_undo_the_sandbox(here, text, reason):
    lay_out(here, BOT | {"in/eve/bot.yaml": text})
    assert reason in entrant(True).absence


def repository(folder, files=()):
    need("git")
    for name, text in {"bot.py": "", **dict(files)}.items():
        write(folder / name, text)
    commit(init(folder), "first")
    return folder


@both_ways
@pytest.mark.parametrize("place", ["in/eve", "in/eve/part"], ids=["repository", "submodule"])
def test_git_runs_none_of_its_programs(here, place, sandbox):
    repository(here / place, {".gitattributes": "* filter=own"})
    repository(here / "in/eve")
    repository(here / "in/ada")
    git(here / place, "config", "filter.own.smudge", f"touch {here}/ran; cat")
    found = entrant(sandbox, rev="HEAD")
    assert (here / "ran").exists() != sandbox
    assert ("git clone" in found.absence) == sandbox


def test_the_user_is_told_when_git_is_not_asked_for_the_products_of_a_build(here, capsys):
    eve = repository(here / "in/eve", {".gitignore": "*.o", "bot.yaml": "build: make"})
    write(eve / "stale.o", "")
    assert ("stale.o" not in entrant(True).recipe.files, capsys.readouterr().out) == (True, "")
    git(eve, "config", "diff.tool", "meld")
    entrant(True)
    assert "'diff.tool', so the sandbox does not ask git" in capsys.readouterr().out


@both_ways
@pytest.mark.parametrize("way", ["gitdir", "link", "alternates", "later bot.yaml"])
def test_an_old_version_brings_no_file_from_outside(here, way, sandbox):
    staff, eve = repository(here / "staff", {"bot.py": "SECRET"}), here / "in/eve"
    repository(here / "in/ada")
    if way == "gitdir":
        write(eve / ".git", f"gitdir: {staff}/.git")
    elif way == "link":
        eve.mkdir()
        (eve / ".git").symlink_to(staff / ".git")
    elif way == "alternates":
        git(here, "clone", "--quiet", "--shared", "--no-checkout", staff, eve)
    else:
        write(repository(eve) / "bot.yaml", f"files: [{staff}/bot.py]")
    assert brings_secret(entrant(sandbox, rev="HEAD")) != sandbox


@both_ways
def test_a_link_that_only_the_old_version_has_is_not_followed(here, sandbox):
    write(here / "in/ada/bot.py", "SECRET")
    (here / "in/eve").symlink_to("ada")
    repository(here)
    os.remove(here / "in/eve")
    write(here / "in/eve/bot.py", "")
    assert brings_secret(entrant(sandbox, rev="HEAD")) != sandbox


def test_a_plain_clone_plays_at_a_revision_and_without_its_products(here):
    origin = repository(here / "origin", {".gitignore": "product", "bot.yaml": "build: 'true'"})
    git(here, "clone", "--quiet", origin, here / "in/ada")
    write(here / "in/ada/product", "")
    for keys in ({}, {"rev": "HEAD"}):
        assert entrant(True, **keys).recipe.files == (".gitignore", "bot.py", "bot.yaml")
