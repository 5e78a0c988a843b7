import subprocess
import sys

import pytest

SUSPENDED_WHILE_WAITING = """
import os, signal, subprocess
from arena.bots.adapters.pacing import Clock

clock = Clock()
subprocess.Popen(["sh", "-c", f"sleep 0.6; kill -CONT {os.getpid()}"], stdout=subprocess.DEVNULL)
os.kill(os.getpid(), signal.SIGSTOP)
os.wait()
print(clock.left(0.3, waited=0.01))
"""


@pytest.mark.posix
def test_a_suspension_takes_none_of_a_wrapped_bots_thinking_time():
    done = subprocess.run([sys.executable, "-c", SUSPENDED_WHILE_WAITING], capture_output=True, timeout=30)
    assert 0 < float(done.stdout) < 0.3
