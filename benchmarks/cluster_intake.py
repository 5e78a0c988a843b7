"""How many matches a second can one client take in from a Dask cluster, and so how many cores can it feed?

It starts a scheduler and two workers on loopback. They cannot keep a client busy, so the figures come from
CPU time: that of a short run is taken from that of a longer one, which leaves what the further matches cost.
"""

import statistics
import sys
import tempfile
from pathlib import Path
from time import monotonic, process_time
from typing import NamedTuple
from unittest.mock import patch

import psutil

import arena
from arena.runner.cluster import executor as performing
from arena.runner.cluster.batches import BATCH_SECONDS, MAX_BATCH

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from loopback_cluster import LoopbackCluster

REPEATS = 3
WORKERS = 2
SHORT = {"game": "tron", "bots": ["random", {"name": "other", "builtin": "random"}]}
CASES = {
    "Tron, random bots, in batches": (SHORT, 2000, MAX_BATCH),
    "Tron, random bots, one to a batch": (SHORT, 400, 1),
    "Tron, baseline and roomy": ({"game": "tron", "bots": ["baseline", "roomy"]}, 300, MAX_BATCH),
    "Ants, baseline and random": ({"game": "ants", "bots": ["baseline", "random"]}, 30, MAX_BATCH),
}


class Cost(NamedTuple):
    client: float
    scheduler: float
    wall: float


def spent(cluster: LoopbackCluster) -> Cost:
    return Cost(process_time(), sum(psutil.Process(cluster.scheduler.pid).cpu_times()[:2]), monotonic())


def run(cluster: LoopbackCluster, tournament: dict, rounds: int) -> tuple[int, list[float]]:
    with tempfile.TemporaryDirectory() as out:
        before = spent(cluster)
        results = arena.run(
            {**tournament, "rounds": rounds}, out=out, scheduler=cluster.address, progress=False
        )
        cost = [after - earlier for after, earlier in zip(spent(cluster), before, strict=True)]
        seats = results.matches()
    assert set(seats.status) == {"ok"}
    return seats.match.nunique(), cost


def cost_of_a_match(cluster: LoopbackCluster, tournament: dict, rounds: int) -> Cost:
    few, small = run(cluster, tournament, rounds // 10)
    many, large = run(cluster, tournament, rounds)
    return Cost(*((more - less) / (many - few) for more, less in zip(large, small, strict=True)))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, LoopbackCluster(Path(scratch)) as cluster:
        for number in range(WORKERS):
            cluster.add_worker(str(number))
        cluster.await_workers()
        run(cluster, SHORT, 1)  # the imports
        for name, (tournament, rounds, most) in CASES.items():
            with patch.object(performing, "MAX_BATCH", most):
                costs = [cost_of_a_match(cluster, tournament, rounds) for _ in range(REPEATS)]
            client, scheduler, wall = map(statistics.median, zip(*costs, strict=True))
            # A match travels alone when it is about as long as a batch.
            length = BATCH_SECONDS if most == 1 else wall * WORKERS
            print(
                f"{name}: client {client * 1e3:.2f} ms a match ({1 / client:,.0f} a second), "
                f"scheduler {scheduler * 1e3:.2f} ms; "
                f"that feeds {length / max(client, scheduler):,.0f} cores with matches of {length * 1e3:.3g} ms",
                flush=True,
            )


if __name__ == "__main__":
    main()
