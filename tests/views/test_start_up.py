"""What a run loads before its first match."""

import subprocess
import sys

from harness import tables, write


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
                sent.append(signal.raise_signal(2) if os.name == "nt" else os.kill(os.getpid(), 2))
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
