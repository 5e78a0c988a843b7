"""What a run does about bots that hang, faults that are over, and engines that fail."""

import os
import shlex

import pytest
from harness import arena, read_csv, write, write_bot

import arena as api
from arena.api.run import TournamentRun


def cup(here, rounds=4):
    hang = f"if not os.path.exists({str(here / 'fixed')!r}):\n    time.sleep(99)"
    write_bot(here / "moody.py", turn=hang)
    write_bot(here / "sound.py")
    write(here / "in/broken.zip", "")  # matches against it are won unplayed, and prove nothing
    bots = [{"path": "moody.py", "limits": {"turn_ms": 100, "bank_ms": 0}}, "sound.py", "in/*"]
    return {"game": "tron", "rounds": rounds, "options": {"max_turns": 2}, "bots": bots}


def statuses(results):
    rows = results.matches()
    rows = rows[rows.match.isin(rows[rows.bot == "sound"].match)]
    return rows[rows.bot == "moody"].status.value_counts().to_dict()


@pytest.mark.parametrize("workers", [1, 8])
def test_a_bot_that_always_hangs_is_absent_after_five(here, workers):
    results = api.run(cup(here), workers=workers, progress=False)
    assert statuses(results) == {"timeout": 5, "absent": 3}
    note = results.leaderboard().set_index("bot").note["moody"]
    assert note.startswith("absent: timed out in 5 matches running")


def test_the_count_goes_on_in_a_later_run_until_faults_are_retried(here):
    assert statuses(api.run(cup(here, 2), progress=False)) == {"timeout": 4}
    assert statuses(api.run(cup(here, 3), progress=False)) == {"timeout": 5, "absent": 1}
    write(here / "fixed", "")
    assert statuses(api.run(cup(here), progress=False)) == {"timeout": 5, "absent": 3}
    assert statuses(api.run(cup(here), retry_faults=True, progress=False)) == {"ok": 8}
    counts = TournamentRun(cup(here), None, retry_faults=True).dry_run(fresh=False)
    assert (counts.total, counts.reused) == (24, 8)  # the broken zip is still absent


def test_timeouts_between_sound_matches_are_forgiven(here):
    write_bot(here / "moody.py", turn="if seat == 0:\n    time.sleep(99)")
    settings = cup(here / "other", 6) | {
        "bots": [{"path": "moody.py", "limits": {"turn_ms": 100, "bank_ms": 0}}, "other/sound.py"]
    }
    assert statuses(api.run(settings, workers=1, progress=False)) == {"timeout": 6, "ok": 6}


def test_an_engines_exception_costs_one_match_and_is_shown_with_its_command(here):
    write(
        here / "site/shaky.py",
        """
        from arena.games.tron import Tron

        class Shaky(Tron):
            def _step(self, actions, dropped):
                if actions.get(0) == "boom":
                    raise KeyError("bad rule")
                return super()._step(actions, dropped)
        """,
    )
    write(here / "site/shaky-1.dist-info/METADATA", "Name: shaky\nVersion: 1\n")
    write(here / "site/shaky-1.dist-info/entry_points.txt", "[arena.games]\nshaky = shaky:Shaky\n")
    write_bot(
        here / "my bot.py", turn="if params.get('say') and seat == 0:\n    reply['action'] = params['say']"
    )
    bots = "[my bot.py, {name: loud, path: my bot.py, params: {say: boom}}]"
    write(here / "cup.yaml", f"game: shaky\nrounds: 1\noptions: {{max_turns: 3}}\nbots: {bots}")
    environment = os.environ | {"PYTHONPATH": str(here / "site")}
    done = arena("run", "cup.yaml", expect=1, env=environment)
    assert "Played 1 matches and reused 0. The engine failed in 1." in done.stderr
    assert len(read_csv("results/cup/matches.csv")) == 2
    command = done.stderr.partition("To repeat it: arena ")[2].partition("\n")[0]
    assert "KeyError: 'bad rule'" in arena(*shlex.split(command), expect=1, env=environment).stderr
