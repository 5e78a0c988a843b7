"""What a run loads before its first match, and what it keeps for the next run."""

import os
import subprocess
import sys

import pytest
from harness import tables, write

from arena.entrants.mentions import Mentions
from arena.entrants.references import references
from arena.views.html.compiling import make_environment


def output_of(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_first_match_waits_for_no_large_library(here):
    modules = "api.run", "api.regress", "views.text.standings", "views.files.verdict"
    script = f"import sys, {', '.join(f'arena.{name}' for name in modules)}\n"
    assert (
        output_of(script + "print({'numpy', 'scipy', 'pandas', 'jinja2'} & sys.modules.keys())") == "set()\n"
    )


def test_ctrl_c_during_the_import_of_numpy_still_ends_in_tables(here):
    write(here / "cup.yaml", "{game: tron, rounds: 1, options: {max_turns: 2}, bots: [random, roomy]}")
    script = """if True:
        import os, signal, sys, threading, time
        from arena.cli import main

        def interrupt(event, arguments):
            if event == "import" and arguments[0] == "numpy.linalg" and not sent:
                sent.append(os.kill(os.getpid(), signal.SIGINT))
                time.sleep(0.05)

        sent = []
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=time.sleep, args=[99], daemon=True).start()  # It could receive the signal.
        sys.addaudithook(interrupt)
        main(["run", "cup.yaml", "--out", "out", "--workers", "1"])
        """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "Stopped. Played 2 matches" in done.stderr) == (130, True), done.stderr
    assert [len(table) for table in tables(here / "out")] == [2, 2, 4]
    assert (here / "out/report.html").exists()


@pytest.mark.parametrize(
    "harm", [lambda data: data, lambda data: data[: len(data) // 2], lambda data: data[:20]]
)
def test_kept_templates_follow_an_edit_and_survive_damage(here, harm):
    def page():
        return make_environment(here).get_template("page.html").render(word="<")

    write(here / "page.html", "a {{ word }}")
    assert page() == "a &lt;"
    (entry,) = (here / os.environ["XDG_CACHE_HOME"]).glob("arena/templates/*")
    entry.write_bytes(harm(entry.read_bytes()))
    assert page() == "a &lt;"
    write(here / "page.html", "b {{ word }}")
    assert page() == "b &lt;"


@pytest.mark.parametrize("settled_after", [-1, 99])
def test_a_new_extension_module_is_noticed(here, monkeypatch, settled_after):
    def found():
        said = Mentions(modules=frozenset({(0, "fast.solve")}))
        return [each.path.name for each in references(said, here / "bot.py", here, [])]

    monkeypatch.setattr("arena.entrants.references._COARSEST_CLOCK", settled_after)
    assert found() == []
    before = here.stat().st_ctime_ns
    (here / "fast.abi3.so").touch()
    while settled_after < 0 and here.stat().st_ctime_ns == before:
        here.touch()
    assert found() == ["fast.abi3.so"]
