"""Knows the threads in which a language's runtime compiles code and collects garbage."""

import re

from arena.system.posix import procfs

# Linux cuts a thread's name to 15 bytes. The first two lines are Java's, and the last is V8's and .NET's.
_NAMES = re.compile(
    rb"C[12] CompilerThre|JVMCI|Sweeper thread|JIT Compilation|VM Thread|VM Periodic|Service Thread"
    rb"|GC Thread|GC Worker|G1 |[XZ](Worker|Driver|Director|Stat|Unmapper|Uncommitter)|Shenandoah"
    rb"|(node-)?V8Worker|V8 DefaultWorke|\.NET (Tiered|BGC|Server GC)"
)
_NODE_WORKERS = slice(2, 6)
"""Node before version 23 names no threads. It starts its main thread, a scheduler, and then V8's four."""


def cpu_time(pid: int) -> float:
    """Return the seconds that such threads of a process have run."""
    if len(threads := procfs.threads(pid)) < 2:
        return 0.0
    names = [procfs.read(f"/proc/{pid}/task/{thread}/comm") for thread in threads]
    found = {thread for thread, name in zip(threads, names, strict=True) if _NAMES.match(name)}
    if not found and names[1] in (b"node\n", b"nodejs\n"):
        found.update(threads[_NODE_WORKERS])
    stats = (procfs.read(f"/proc/{pid}/task/{thread}/schedstat") for thread in found)
    return sum(int(stat.split()[0]) for stat in stats if stat) / 1e9
