"""Which worker gets which match."""

from math import inf

from arena.match.replay import Replay
from arena.match.spec import MatchSpec
from arena.runner.workers import Workers


def test_quick_matches_on_one_generated_map_go_to_one_worker(seat, monkeypatch):
    monkeypatch.setattr("arena.runner.workers._QUICK_JOB", inf)
    seats = [seat(start="print(os.getppid(), file=sys.stderr); time.sleep(0.05)") for _ in range(2)]
    specs = [MatchSpec(f"m{n}", "tron", {"max_turns": 1}, None, n // 2, seats) for n in range(24)]
    with Workers(2) as workers:
        worker_of = {record.id: Replay(record.replay).ending.logs[0] for record in workers.run(specs)}
    pairs = [(worker_of[f"m{n}"], worker_of[f"m{n + 1}"]) for n in range(0, 24, 2)]
    assert sum(first == second for first, second in pairs) >= 8
