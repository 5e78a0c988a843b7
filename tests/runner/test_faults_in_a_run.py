"""What a run does about bots that hang, faults that are over, and engines that fail."""

import os
import shlex

from harness import CORRIDORS, arena, read_csv, tables, write, write_bot

import arena as api
from arena.api.run import TournamentRun
from arena.runner import hangs


def cup(here, rounds=2, hangs="True", maps=("small", "large")):
    """A bot that hangs while the expression holds, against three others."""
    hang = f"if ({hangs}) and not os.path.exists({str(here / 'fixed')!r}):\n    time.sleep(99)"
    write_bot(here / "moody.py", turn=hang)
    write_bot(here / "sound.py")
    write(here / "small", CORRIDORS)
    write(here / "large", CORRIDORS.replace("12 5", "12 6") + "############\n")
    bots = [{"path": "moody.py", "limits": {"turn_ms": 50, "bank_ms": 0}}]
    bots += [{"path": "sound.py", "name": f"sound {number}"} for number in range(3)]
    return {"game": "tron", "rounds": rounds, "options": {"max_turns": 1}, "maps": list(maps), "bots": bots}


def statuses(results):
    rows = results.matches()
    return rows[rows.bot == "moody"].status.value_counts().to_dict()


def test_a_bot_that_always_hangs_forfeits_until_faults_are_retried(here, capsys):
    settings = cup(here, maps=["small"])
    results = api.run(settings, workers=3, progress=False)
    assert statuses(results) == {"timeout": 7, "absent": 5}
    note = results.leaderboard().set_index("bot").note["moody"]
    assert note.startswith("absent from 5 matches: timed out in all")
    assert "--retry-faults" in note
    write(here / "fixed", "")
    api.run(settings)
    assert "Played 0 matches and reused 24." in capsys.readouterr().err
    assert statuses(api.run(settings, retry_faults=True, workers=1, progress=False)) == {"ok": 12}


def test_a_bot_that_hangs_on_one_map_loses_nothing_on_another(here, capsys):
    settings = cup(here, 1, "len(message['observation']['board']) == 6", ["large", "small"])
    assert statuses(api.run(settings, workers=1)) == {"timeout": 6, "ok": 6}
    assert "Played 24 matches and reused 0." in capsys.readouterr().err


def test_a_forfeit_is_played_once_its_evidence_has_left_the_tournament(here):
    api.run(cup(here, 1), workers=1, out="old", progress=False)
    settings = cup(here, 1, maps=["large"])
    assert TournamentRun(settings, "old").dry_run(fresh=False).reused == 8
    assert statuses(api.run(settings, workers=1, out="old", progress=False)) == {"timeout": 5, "absent": 1}
    api.run(settings, workers=1, out="new", progress=False)
    assert tables("old") == tables("new")


def test_the_first_releases_forfeits_are_played_where_nothing_supports_them(here, monkeypatch):
    settings = cup(here, 1, "False", ["small"])
    with monkeypatch.context() as old:
        old.setattr(hangs._Evidence, "presumption", lambda *_: "timed out in 5 matches running.")
        assert statuses(api.run(settings, workers=1, progress=False)) == {"absent": 6}
    assert statuses(api.run(settings, workers=1, progress=False)) == {"ok": 6}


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
    done = arena("run", "cup.yaml", "--workers", 1, expect=1, env=environment)
    assert "Played 1 matches and reused 0. The engine failed in 1." in done.stderr
    assert len(read_csv("results/cup/matches.csv")) == 2
    command = done.stderr.partition("To repeat it: arena ")[2].partition("\n")[0]
    assert "KeyError: 'bad rule'" in arena(*shlex.split(command), expect=1, env=environment).stderr
