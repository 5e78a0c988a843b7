"""A short form of benchmarks/kills.py, and how a command takes a request to stop."""

import subprocess
import sys
from contextlib import closing

import pytest
from harness import WINDOWS
from killing import Kill, KilledTournament


def test_nothing_is_lost_to_kills(here):
    with closing(KilledTournament(here, seed=1, rounds=10)) as tournament:
        for victim, signal in (
            ("runner", "SIGKILL"),
            ("runner", "SIGINT") if WINDOWS else ("keeper", "SIGHUP"),
            ("worker", "SIGKILL" if WINDOWS else "SIGTERM"),
        ):
            tournament.kill(Kill(victim, signal, "play"))
        tournament.finish()


@pytest.mark.parametrize(
    "body",
    [
        "try: stop()\n    finally: stop(); print('tidy')",
        "type('Doomed', (), {'__del__': stop})(); print('tidy'); time.sleep(60); print('went on')",
        "try: stop()\n    except KeyboardInterrupt: print('tidy'); raise ImportError",
    ],
    ids=["twice", "in a finalizer", "in an import"],
)
def test_a_request_to_stop_is_neither_lost_nor_doubled(body):
    script = (
        "import signal, time\nfrom arena.cli import main\n"
        "def stop(*_): signal.raise_signal(signal.SIGTERM)\n"
        f"@main.command()\ndef work():\n    {body}\nmain(['work'])"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "tidy\n", "")
