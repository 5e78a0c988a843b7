"""Old versions come whole from git, and leave the repository as it was."""

import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import WINDOWS, arena, write, write_bot
from portable import VENV_PYTHON, site_packages
from repos import commit, git, init
from toolbox import need

from arena.entrants.bot_text import split_bot
from arena.entrants.cache import cache_folder, remove_unused
from arena.entrants.events import read_tournament
from arena.entrants.finding import find_entrants, parse_bot, with_revision
from arena.entrants.git.repository import Repository
from arena.entrants.sources import OUTPUT_MARK
from arena.entrants.versions import contents_of
from arena.errors import InputError
from arena.system import commands

FINDER = """\
import importlib.util, sys
class Finder:
    def find_spec(name, *_):
        return importlib.util.spec_from_file_location(name, r"{}") if name == "mapped" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def repo(here, monkeypatch):
    """Two tagged versions, which differ in a helper, and an uncommitted edit."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(here.parent))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    folder = init(here / "repo")
    monkeypatch.chdir(folder)
    write(folder / "mine.py", "import helper")
    for tag in ("1.9", "1.10"):
        write(folder / "helper.py", f"# {tag}")
        commit(folder, f"fix {tag}", tag)
    write(folder / "helper.py", "# edited")
    return folder


@pytest.fixture(
    params=[pytest.param(True, marks=pytest.mark.posix, id="links"), pytest.param(False, id="copies")]
)
def lending(request, monkeypatch):
    """Both ways in which an old version gets what git does not keep."""
    monkeypatch.setattr("arena.system.files.HAS_LINKS", request.param)


def bot(text, warn=pytest.fail):
    (entrant,) = find_entrants(parse_bot(text, "tron", Path.cwd(), warn), "tron", Path.cwd(), warn)
    return entrant


def entrants(*bots, warn=pytest.fail):
    return read_tournament({"game": "tron", "bots": bots}, warn).events[0].entrants


def read(entrant, name="helper.py"):
    assert name in entrant.recipe.files
    return (entrant.recipe.root / name).read_text()


def code(entrant):
    return contents_of(entrant.recipe, entrant.recipe.root).code


def snapshot(folder):
    """Git renews the time of a shared index whenever it reads one."""
    paths = [folder, *folder.rglob("*")]
    return {path: path.name.startswith("sharedindex") or path.lstat().st_mtime_ns for path in paths}


def test_every_way_to_write_a_revision(repo):
    first = git(repo, "rev-parse", "1.9")
    git(repo, "update-ref", "refs/remotes/origin/main", first)
    git(repo, "tag", "--annotate", "--message=release", "bot@1", first)
    for name in ("1.9", "HEAD~1", "HEAD^", "@~", "HEAD@{1}", "origin/main", first[:8], "bot@1", ":/fix 1.9"):
        old = bot(f"mine.py@{name}:risk=3,to=a@b")
        assert (old.name, old.params) == (f"mine@{name}:risk=3,to=a@b", {"risk": 3, "to": "a@b"})
        assert (old.revision.name, old.revision.commit, read(old)) == (name, first, "# 1.9")
    assert old.revision.time == int(git(repo, "log", "-1", "--format=%ct", first))
    assert read(bot("mine.py@@")) == read(bot("mine.py@1.10")) == "# 1.10"


def test_paths_that_hold_an_at_sign(repo):
    for name in ("ada@uni/a@b.py", "ada/bot.py", "gone@2.py"):
        write(repo / name, "")
    commit(repo, "more", "v3")
    (repo / "gone@2.py").unlink()
    assert split_bot("ada@uni/a@b.py", repo) == ("ada@uni/a@b.py", None, "")
    assert split_bot("ada@uni/a@b.py@HEAD@{0}:k=1", repo) == ("ada@uni/a@b.py", "HEAD@{0}", ":k=1")
    assert split_bot("ada@uni/*@v3", repo) == ("ada@uni/*", "v3", "")
    assert bot("gone@2.py@v3").recipe.files == ("gone@2.py",)


def test_with_revision(repo):
    assert with_revision("mine.py:k=1", "HEAD", "tron", repo) == "mine.py@HEAD:k=1"
    assert with_revision("mine.py@HEAD@{1}:k=1", "1.9", "tron", repo) == "mine.py@1.9:k=1"
    with pytest.raises(InputError, match="built-in"):
        with_revision("champion:nodes=5", "HEAD", "tron", repo)


def test_the_repository_is_untouched_even_in_a_hook(repo, here, monkeypatch):
    git(repo, "config", "core.splitIndex", "true")
    git(repo, "add", "helper.py")
    write(repo / ".git/hooks/post-index-change", "#!/bin/sh\ntouch hooked").chmod(0o755)
    write(repo / "sub/x", "")
    monkeypatch.chdir(repo / "sub")
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo / ".git/index"))
    before = snapshot(here)
    assert read(bot("../mine.py@1.9")) == "# 1.9"
    assert snapshot(here) == before


@pytest.mark.posix
def test_from_outside_through_links_and_in_a_sparse_worktree(repo, here, monkeypatch):
    monkeypatch.chdir(here)
    (here / "link").symlink_to(repo)
    (here / "link.py").symlink_to(repo / "mine.py")
    git(repo, "worktree", "add", "--detach", here / "other", "1.9")
    git(here / "other", "sparse-checkout", "set", "--no-cone", "/nothing")
    for text in ("repo/mine.py@1.9", "link/mine.py@1.9", "link.py@1.9", "other/mine.py@HEAD"):
        assert read(bot(text)) == "# 1.9"


def test_an_unchanged_bot_is_the_same_version_at_head(repo, here, lending):
    write(here / "outside.json", "1")
    write(repo / ".gitattributes", "* text=auto\nhelper.py export-ignore\n*.txt eol=crlf\n")
    write(repo / ".gitignore", "*.exe\n")
    write(repo / "mine.py", 'import helper, alias; open("book.txt"); open("../outside.json")')
    (repo / "helper.py").write_bytes(b"#\r\n#\r\n")
    write(repo / "book.txt", "a\nb\n")
    (shutil.copy if WINDOWS else os.symlink)(repo / "helper.py", repo / "alias.py")
    write(repo / "c/bot.yaml", "{build: ./make.sh, command: ./bot.exe}")
    write(repo / "c/make.sh", "").chmod(0o755)
    write(repo / "c/bot.exe", "stale")
    commit(repo, "more")
    write(repo / "c/verdict.json", f'{{"generator": "{OUTPUT_MARK}"}}')
    for path in ("mine.py", "c", "c/bot.yaml"):
        assert code(bot(f"{path}@HEAD")) == code(bot(path))
    assert os.access(bot("c@HEAD").recipe.root / "make.sh", os.X_OK)
    single = {"path": "c/make.sh", "build": "./make.sh", "command": "./bot.exe"}
    now, old = entrants(single, single | {"rev": "HEAD"})
    assert code(now) == code(old)
    assert old.recipe.files == ("make.sh",)
    write(repo / "helper.py", "# edited")
    assert code(bot("mine.py@HEAD")) != code(bot("mine.py"))
    assert read(bot("mine.py@HEAD"), "repo/alias.py") == "#\n#\n"


def test_ignored_data_is_lent_and_uncommitted_data_is_reported(repo, lending):
    write(repo / ".gitignore", "*.bin\n")
    write(repo / "helper.py", 'open("data/weights.bin"); open("book.json")')
    write(repo / "data/weights.bin", "1")
    write(repo / "bot.yaml", "command: python mine.py")
    commit(repo, "more")
    warnings = []
    for path in ("mine.py", "."):
        assert code(bot(f"{path}@HEAD", warnings.append)) == code(bot(path))
        assert "takes data/weights.bin from the working tree" in warnings.pop()
    write(repo / "book.json", "")
    write(repo / ".gitignore", "")
    write(repo / "other/book.json", "")
    old = bot("mine.py@HEAD", warnings.append).recipe
    assert old.files == ("helper.py", "mine.py")
    assert "names book.json, data/weights.bin, which that revision lacks" in old.origin.flaws[0]
    commit(repo, "a book for later versions")
    assert bot("mine.py@HEAD~1", warnings.append).recipe.origin.flaws == ()
    assert "names book.json, data/weights.bin, which that revision lacks" in warnings.pop()


def test_what_only_the_old_version_names_is_lent_as_it_is_today(repo, here, lending):
    write(repo / ".gitignore", "*.bin")
    write(repo / "c/bot.yaml", "files: [../nets/*.bin]")
    write(repo / "c/bot.py", "sys.path.append('../../lib'); import far")
    commit(repo, "more")
    write(repo / "c/bot.yaml", "params: {}"), write(repo / "c/bot.py", "")
    write(here / "lib/far.py", "open('../../deep.dat')"), write(here / "deep.dat", "")
    for text in ("1", "22"):
        write(repo / "nets/a.bin", text)
        assert read(old := bot("c@HEAD", print), "repo/nets/a.bin") == text
    assert {"lib/far.py", "deep.dat"} < set(old.recipe.files)
    (here / "deep.dat").unlink()
    assert "deep.dat" not in bot("c@HEAD", print).recipe.files


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_unchanged_bot_is_known_when_git_changes_line_ends(repo, line_end):
    git(repo, "config", "core.autocrlf", "true")
    path = write(repo / "My bots/a.py", f"import b{line_end}")
    write(repo / "My bots/b/__init__.py", f"#{line_end}")
    commit(repo, "more")
    old = bot(f"{path}@HEAD~0:depth=3")
    assert (code(old), old.params) == (code(bot(str(path))), {"depth": 3})


def test_an_ignored_program_is_never_lent(repo, lending):
    write(repo / ".gitignore", "*.exe\n")
    write(repo / "c/bot.yaml", "command: ./bot.exe")
    write(repo / "c/bot.exe", "")
    commit(repo, "more")
    with pytest.raises(
        InputError, match=f"git ignores the program {re.escape(str(repo / 'c/bot.exe'))}.*`build`"
    ):
        bot("c@HEAD")


def test_files_are_checked_out_once_and_through_their_filters(repo, here):
    need("sh")  # Git runs filters with it.
    git(repo, "config", "filter.big.smudge", f"echo %f >> '{here}/fetched'; tr a-z A-Z")
    write(repo / ".gitattributes", "*.bin filter=big")
    write(repo / "helper.py", 'open("used.bin"); open("pointer.dat")')
    for name in ("pointer.dat", "unused.dat"):
        write(repo / name, "version https://git-lfs.github.com/spec/v1\n")
    write(repo / "used.bin", "content")
    commit(repo, "more")
    warnings = []
    for _ in range(2):
        assert read(bot("mine.py@HEAD", warnings.append), "used.bin") == "CONTENT"
        assert "Git LFS's pointer for pointer.dat. Run" in warnings.pop()
    assert (here / "fetched").read_text() == "used.bin\n"
    git(repo, "config", "filter.lfs.smudge", "echo fetched")
    write(repo / ".git/info/attributes", "*.dat filter=lfs")
    assert read(bot("mine.py@HEAD"), "pointer.dat") == "fetched\n"


def test_the_cache_survives_interruption_and_is_pruned(repo, monkeypatch):
    export = Repository.export

    def interrupted(repository, commit, names, folder, index):
        export(repository, commit, names, folder, index)
        (folder / "helper.py").write_text("half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Repository, "export", interrupted)
        with pytest.raises(KeyboardInterrupt):
            bot("mine.py@1.9")
    assert read(bot("mine.py@1.9")) == "# 1.9"
    (lock,) = cache_folder("revisions").glob("*/lock")
    os.utime(lock, (0, 0))
    remove_unused.cache_clear()
    before = snapshot(repo)
    assert not list(cache_folder("revisions").iterdir())
    assert snapshot(repo) == before


def test_runs_at_the_same_time_share_a_cache_even_inside_the_repository(repo, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(repo / ".cache"))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: read(bot("mine.py@1.9")), range(4))) == {"# 1.9"}


def test_a_submodule_is_at_the_commit_that_was_recorded(repo):
    write(init(repo / "lib") / "search.py", "# old")
    commit(repo / "lib", "old")
    write(repo / "mine.py", "import lib.search")
    commit(repo, "more", "v3")
    write(repo / "lib/search.py", "# new")
    commit(repo / "lib", "new")
    shutil.move(repo / "lib", repo.parent)
    warnings = []
    bot("mine.py@v3", warnings.append)
    assert "lacks the submodule lib" in warnings[0]
    shutil.move(repo.parent / "lib", repo)
    assert read(bot("mine.py@v3"), "lib/search.py") == "# old"


def test_bot_yaml_is_the_revisions_or_else_todays_and_python_is_todays(repo):
    write(repo / ".venv/pyvenv.cfg", "")
    write(python := repo / ".venv" / VENV_PYTHON, "").chmod(0o755)
    write(repo / ".gitignore", ".venv")
    write(repo / "bot.yaml", f"{{command: python mine.py, python: .venv/{VENV_PYTHON}, params: {{n: 1}}}}")
    commit(repo, "more", "v3")
    write(repo / "bot.yaml", (repo / "bot.yaml").read_text().replace("n: 1", "n: 2"))
    for name, number in (("v3", 1), ("1.9", 2)):
        old = bot(f".@{name}")
        assert (old.params, old.recipe.python) == ({"n": number}, str(python))


def test_a_full_path_or_an_editable_install_into_the_repository_is_reported_once_it_has_changed(repo, here):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", here / "env"], check=True)
    write(site_packages(here / "env") / "mine.pth", str(repo / "src"))
    write(repo / "mine.py", f"import sys; sys.path.append({str(repo / 'lib')!r}); import far, installed")
    write(repo / "lib/far.py", "")
    write(site_packages(here / "env") / "hook.pth", "import hook")
    write(site_packages(here / "env") / "hook.py", FINDER.format(repo / "elsewhere/__init__.py"))
    for name in ("src/installed.py", "src/unused.py", "elsewhere/__init__.py", "elsewhere/book.txt"):
        write(repo / name, "")
    write(repo / "installed/README", "a folder of that name is not the module")
    commit(repo, "more")

    def flaws():
        warnings = []
        (old,) = entrants(
            {"path": "mine.py", "rev": "HEAD", "python": f"../env/{VENV_PYTHON}"}, warn=warnings.append
        )
        assert warnings == [f"mine@HEAD {flaw}" for flaw in old.recipe.origin.flaws]
        return " ".join(warnings)

    write(repo / "src/unused.py", "# edited")
    assert flaws() == ""
    write(repo / "lib/far.py", "# edited")
    assert "reaches lib/far.py by a full path" in flaws()
    write(repo / "src/installed.py", "import os, mapped.deep as deep  # edited")
    assert "imports src/installed.py from the working tree" in flaws()
    commit(repo, "more")
    (repo / "elsewhere/book.txt").unlink()
    assert "imports elsewhere/book.txt from the working tree" in flaws()


def test_a_changed_built_in_bot_is_reported_if_arena_is_installed_from_the_repository(repo, monkeypatch):
    monkeypatch.setattr("arena.entrants.helpers.locations", lambda: {"arena.bots": repo / "ours/bots"})
    write(repo / "mine.py", "from arena.bots.search import best")
    write(repo / "ours/bots/__init__.py", ""), write(repo / "ours/bots/search.py", "")
    commit(repo, "more")
    assert not bot("mine.py@HEAD").recipe.origin.flaws
    write(repo / "ours/bots/search.py", "# edited")
    (flaw,) = bot("mine.py@HEAD", warn=lambda _: None).recipe.origin.flaws
    assert flaw.startswith("imports ours/bots/search.py from this Arena")


def test_a_changed_package_that_pip_has_copied_from_the_repository_is_reported(repo, here):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", here / "env"], check=True)
    write(site_packages(here / "env") / "mylib/__init__.py", "")
    write(repo / "src/mylib/__init__.py", ""), write(repo / "mine.py", "import mylib")
    commit(repo, "more")
    entry = {"path": "mine.py", "rev": "HEAD", "python": f"../env/{VENV_PYTHON}"}
    assert entrants(entry)[0].recipe.origin.flaws == ()
    write(repo / "src/mylib/__init__.py", "# edited")
    assert "imports src/mylib/__init__.py" in entrants(entry, warn=print)[0].recipe.origin.flaws[0]


@pytest.mark.linux
def test_a_changed_file_that_the_sandbox_withholds_is_reported(repo):
    settings = {"game": "tron", "sandbox": True, "bots": ["mine.py@HEAD"]}
    (old,) = read_tournament(settings, print).events[0].entrants
    assert "names helper.py, which has changed, but the sandbox" in old.recipe.origin.flaws[0]


def test_an_old_version_never_starts_the_program_that_was_built_in_the_working_tree(repo):
    write(repo / ".gitignore", "/c/bot\n*.exe")
    write(repo / "c/bot.yaml", "{build: cp bot.sh bot, command: ./bot}")
    for name in ("bot.sh", commands.program_names("bot")[0]):
        write(repo / "c" / name, "#!/bin/sh\ncat bot.sh").chmod(0o755)
    commit(repo, "more")
    old = bot("c@HEAD")
    assert (old.recipe.command, code(old)) == (("./bot",), code(bot("c")))


@pytest.mark.posix
def test_an_ignored_link_to_a_changed_file_is_reported(repo):
    write(repo / ".gitignore", "linked.py")
    write(repo / "c/bot.py", "import linked")
    (repo / "c/linked.py").symlink_to(repo / "helper.py")
    commit(repo, "more")
    assert bot("c@HEAD").recipe.origin.flaws == ()
    write(repo / "helper.py", "# edited again")
    assert "reaches helper.py" in bot("c@HEAD", lambda _: None).recipe.origin.flaws[0]


def test_a_lent_file_is_unknown_unless_it_is_older_than_the_commit(repo, here, monkeypatch, lending):
    write(repo / ".gitignore", "*.bin\nnode_modules")
    write(repo / "c/bot.py", 'open("../../far.bin")')
    lent = [here / "far.bin", repo / "c/bot.yaml", repo / "c/weights.bin"]
    write(repo / "c/node_modules/package/index.js", "")
    for path in (lent[0], lent[2]):
        os.utime(write(path, ""), (0, 0))
    commit(repo, "now", "now")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 3600} +0000")
        author = ["-c", "user.name=Ada", "-c", "user.email=ada@example.invalid"]
        subprocess.run(["git", *author, "commit", "--quiet", "--allow-empty", "--message=later"], check=True)
    write(lent[1], "params: {risk: 1}")
    assert list(bot("c@now", lambda _: None).recipe.origin.unknown) == lent
    assert bot("c@HEAD", lambda _: None).recipe.origin.unknown == ()


def test_an_old_version_is_built_and_plays_with_its_own_pythonpath(repo, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(repo / "lib"))
    write_bot(repo / "bot/source.txt", turn="import far; far.think()")
    write(repo / "bot/bot.yaml", "{build: python make.py, command: python made.py}")
    write(repo / "bot/make.py", "import os; os.rename('source.txt', 'made.py')")
    write(repo / "bot/uses.py", "import far")
    write(repo / "lib/far.py", "def think(): raise ValueError('the old fault')")
    commit(repo, "more", "v3")
    assert code(bot("bot@v3")) == code(bot("bot"))
    write(repo / "lib/far.py", "def think(): pass")
    done = arena("play", "tron", "bot", "bot@v3")
    output = done.stdout + done.stderr
    assert "bot@v3 (seat 1): crash in turn 1: exited with code 1: ValueError: the old fault" in output
    assert "(seat 0): crash" not in output
    assert f'File "v3:lib{os.sep}far.py"' in output
    assert os.environ["XDG_CACHE_HOME"] not in output


def test_revs_enter_a_history_with_one_lineage(repo):
    git(repo, "tag", "1.10-rc1", "1.9")
    write(repo / "other/mine.py", "")
    commit(repo, "more", "2.0")
    warnings = []
    found = entrants(
        {"path": "mine.py", "revs": ["1.*", "1.9", "HEAD"]},
        {"path": "./mine.py", "name": "first", "rev": "1.9"},
        {"path": "mine.py", "name": "today"},
        "mine.py@2*:k=1",
        {"path": "other/mine.py", "revs": "*"},
        "random",
        warn=warnings.append,
    )
    assert [(each.name, each.lineage) for each in found] == [
        *((f"mine@{name}", "today") for name in ("1.9", "1.10-rc1", "1.10", "HEAD")),
        ("first", "today"),
        ("today", "today"),
        ("mine@2.0:k=1", "mine:k=1"),
        ("mine@2.0", "mine"),
        ("random", "random"),
    ]
    assert "not entered: mine@1.9, mine@1.10-rc1, mine@1.10." in warnings[0]
    namesakes = entrants("mine.py@1.9", {"path": "other/mine.py", "name": "mine", "rev": "2.0"})
    assert [each.lineage for each in namesakes] == ["mine@1.9", "mine"]
    assert bot("mine.py:a=1,b=x").lineage == bot("mine.py@1.9:b=x,a=1").lineage != bot("mine.py").lineage


def test_a_range_enters_each_commit_of_the_main_line(repo, monkeypatch):
    git(repo, "checkout", "--quiet", "-b", "side")
    commit(repo, "on a branch")
    git(repo, "checkout", "--quiet", "main")
    git(repo, "merge", "--no-ff", "--message=merge", "side")
    names = [f"mine@{git(repo, 'rev-parse', name)[:10]}" for name in ("1.10", "HEAD")]
    for entry in ({"path": "mine.py", "revs": "1.9..HEAD"}, "mine.py@1.9..", "mine.py@HEAD~2..main"):
        found = entrants(entry, "random")[:-1]
        assert [(each.name, read(each)) for each in found] == [(names[0], "# 1.10"), (names[1], "# edited")]
    assert read(bot("mine.py@:/fix ..9")) == "# 1.9"
    monkeypatch.setattr("arena.entrants.git.repository.MAX_RANGE", 1)
    with pytest.raises(InputError, match="over 1 commits"):
        entrants("mine.py@1.9..")


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.linux)])
@pytest.mark.parametrize(
    ("refusal", "message"), [("owner", "safe.directory"), ("config", "bad config"), ("no git", "Install it")]
)
def test_a_refusal_by_git_does_not_let_a_stale_product_play(
    repo, here, monkeypatch, sandbox, refusal, message
):
    write(repo / ".gitignore", "made.py")
    for folder in (repo / "c", here / "loose"):
        write(folder / "bot.yaml", "{build: make, command: python made.py}")
        write(folder / "made.py", "stale")

    def files(path):
        entry = parse_bot(path, "tron", repo, pytest.fail)
        return find_entrants(entry, "tron", repo, pytest.fail, sandbox=sandbox)[0].recipe.files

    assert files("c") == ("bot.yaml",)
    if refusal == "owner":
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    elif refusal == "config":
        write(repo / ".git/config", "[broken")
    else:
        monkeypatch.setenv("PATH", str(here))
    with pytest.raises(InputError, match=message):
        files("c")
    assert files("../loose") == ("bot.yaml", "made.py")


@pytest.mark.linux
def test_the_sandbox_takes_a_clone_that_includes_harmless_settings(repo, here):
    included = here / "included.config"
    git(repo, "config", "--file", included, "http.https://example.invalid/.extraheader", "X-Test: 1")
    git(repo, "config", f"includeIf.gitdir:{repo}/.git.path", included)
    git(repo, "config", "includeIf.gitdir:/github/workspace/.git.path", here / "only in a container")
    entry = parse_bot("mine.py@1.9", "tron", repo, pytest.fail)
    assert find_entrants(entry, "tron", repo, lambda _: None, sandbox=True)[0].recipe
    git(repo, "config", "--file", included, "filter.own.smudge", "cat")
    with pytest.raises(InputError, match=r"filter\.own\.smudge"):
        find_entrants(entry, "tron", repo, pytest.fail, sandbox=True)


@pytest.mark.parametrize("shared", [True, False])
def test_a_pattern_of_paths_at_a_revision(repo, shared):
    for name in ("ada", "bob"):
        write(repo / "students" / name / "bot.py", f"# {name}")
    for folder in [repo] if shared else map(init, (repo / "students").iterdir()):
        commit(folder, "hand in", "due")
    write(repo / "students/ada/bot.py", "# late")
    (repo / "students/bob/bot.py").unlink()
    write(repo / "students/cy/bot.py", "")
    for pattern in ("students/*", "students/*/bot.py"):
        found = {each.name: each for each in entrants({"path": pattern, "rev": "due"})}
        assert found.keys() == {"ada@due", "bob@due", "cy@due"}
        assert [read(found[name], "bot.py") for name in ("ada@due", "bob@due")] == ["# ada", "# bob"]
        assert ("never committed" if shared else "no revision 'due'") in found["cy@due"].absence
    with pytest.raises(InputError, match="Did you mean 'due'"):
        entrants("students/*@duee")


def test_each_mistake_gets_its_fix(repo, here, monkeypatch):
    shutil.copytree(repo, here / "shallow")
    write(here / "shallow/.git/shallow", git(repo, "rev-parse", "HEAD") + "\n")
    write(init(here / "empty") / "mine.py", "")
    write(here / "loose.py", "")
    write(repo / "late.py", "# late")
    git(repo, "mv", "mine.py", "ours.py")
    added = commit(repo, "rename")
    write(repo / "new.py", "")
    for entry, message in [
        ("ours.py@mian", "no revision 'mian'. Did you mean 'main'"),
        ("ours.py@HEAD~9", "the history of HEAD has 3 commit"),
        ("ours.py@--output=x", "no revision '--output=x'"),
        ("ours.py@--delete*", "no tag of .* matches"),
        ("ours.py@HEAD..1.9", "has no commit"),
        ("ours.py@1.9...HEAD", "two dots"),
        ("ours.py@--all..HEAD", "no revision '--all'"),
        ("ours.py@^HEAD", "no revision"),
        ("ours.py@HEAD:ours.py", "no revision"),
        ("ours.py@", "no revision after its @"),
        ("ours.py@1.9", "it was renamed. Write mine.py@1.9"),
        ("late.py@1.9", f"first committed in {added[:7]}"),
        ("late.py@1.*", "late.py is not in"),
        ("new.py@HEAD", "never committed"),
        ("typo.py@HEAD", "Check the path"),
        ("champion@1.9", "built-in bot, which has no git revisions"),
        ("../shallow/mine.py@HEAD~1", "--unshallow.*fetch-depth: 0"),
        ("../empty/mine.py@HEAD", "no commit yet"),
        ("../loose.py@HEAD", "not in a git repository.*git init"),
        ({"builtin": "champion", "rev": "1.9"}, "no git revisions"),
        ({"path": "ours.py", "rev": "1.9", "revs": ["HEAD"]}, "either `rev` or `revs`"),
        ({"path": "ours.py", "revs": []}, "a revision is empty"),
        ({"path": "ours.py@1.9"}, "use `rev`"),
    ]:
        with pytest.raises(InputError, match=message):
            entrants(entry)
    monkeypatch.setenv("PATH", str(here))
    with pytest.raises(InputError, match=r"git, which cannot be run.*Install it"):
        bot("ours.py@HEAD")
