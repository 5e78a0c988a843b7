"""`arena diff`: two versions, the same inputs, the first position in which they part."""

import json
import sys

import pytest
from click.testing import CliRunner
from harness import CORRIDORS, WINDOWS, arena, write, write_bot
from repos import commit, init

from arena import make_game
from arena.cli.diff import diff as diff_command
from arena.diagnose.choices import Choice, json_text, same_effect
from arena.diagnose.comparison import Case, Comparison
from arena.diagnose.difference import Finding
from arena.diagnose.probe import ProbeMatch
from arena.match.spec import Limits, MatchSpec, Seat
from arena.system import commands
from arena.views.text.difference import describe_comparison

pytestmark = pytest.mark.usefixtures("here")

QUICK = ".py" if WINDOWS else ""
"""Without a suffix, a script starts by its #! line, which is far faster."""
LATE_CRASH = "if turn == 2: sys.exit('ouch')"


def diff(*arguments, expect=1):
    """In this process, which saves loading the command for each test."""
    done = CliRunner().invoke(diff_command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.stdout


def write_script(path, *, start="pass", turn="pass"):
    """A Tron bot that goes east. It imports little, since a difference takes many starts."""
    script = f"""\
        #!{sys.executable} -ISu
        import sys, time
        games = 0
        for line in sys.stdin:
            reply = '{{"action":"E"}}'
            if '"type":"start"' in line:
                games, turn = games + 1, 0
                {start}
                print('{{"ready":true,"reuse":true}}')
            elif '"type":"turn"' in line:
                turn += 1
                {turn}
                print(reply)
        """
    write(path, script)


def test_both_versions_get_the_same_lines_in_every_seat(here):
    for name, turn in (("new", "time.sleep(0.03 * (turn == 1))"), ("old", "")):
        log = f"note({str(here / name)!r}, line.strip())"
        write_bot(here / f"{name}.py", start=log, turn=f"{log}\n{turn}", end=log)
    # Seeds 3 and 4 are against built-in bots, so that `old` has one log.
    out = diff("tron", "new.py", "old.py", "--seed", 3, "--games", 2, "--turn-ms", 10, expect=0)
    assert (here / "new").read_bytes() == (here / "old").read_bytes()
    lines = [json.loads(line) for line in (here / "new").read_text().splitlines()]
    kinds = [line["type"] for line in lines]
    assert [line["seat"] for line in lines if "seat" in line] == [1, 0]
    assert kinds.count("end") == 2
    assert f"in {kinds.count('turn')} positions of 2 games" in out


def test_the_first_difference_is_shown_and_its_command_repeats_it(here):
    write_script(here / f"old{QUICK}")
    write_script(
        here / f"my new{QUICK}",
        start="""odd = 3 if '"seat":1' in line else 0""",
        turn="""if turn == odd: reply='{"action":"W","debug":{"note":"a hunch"}}'""",
    )
    write(here / "map.txt", CORRIDORS)
    arguments = [
        "tron",
        f"my new{QUICK}",
        f"old{QUICK}",
        "--map",
        "map.txt",
        "--option",
        "max_turns=50",
        "--seed",
        6,
    ]
    out = diff(*arguments, "--workers", 2)
    assert "choose differently" in out
    assert "tron, seed 7, seat 1, turn 3" in out
    assert "# b b 2 . " in out
    assert 'new: "W"\n  note: a hunch\nold: "E"' in out
    command = commands.split(out.rpartition("again: arena diff ")[2])
    assert command[-4:] == ["--seed", "7", "--games", "1"]
    assert diff(*command, "--workers", 1).splitlines()[1:] == out.splitlines()[1:]


@pytest.mark.parametrize("old", ["old.py", "new.py"])
def test_unseeded_dice_are_named(here, old):
    write_script(here / "old.py")
    write_bot(here / "new.py", start="dice = random.Random()")
    out = diff("tron", "new.py", old, "--workers", 1)
    assert out.startswith("new.py is not deterministic")
    assert "self.rng" in out


def test_state_kept_between_matches_is_named(here):
    write_script(here / f"new{QUICK}")
    write_script(here / f"old{QUICK}", turn="""if games == 2: reply='{"action":"W"}'""")
    out = diff("tron", f"new{QUICK}", f"old{QUICK}", "--seed", 3, "--workers", 1)
    assert out.startswith(f"old{QUICK} is not deterministic")
    assert out.endswith(f"old{QUICK} --seed 3\n")  # the game alone would not show it


@pytest.mark.parametrize(
    ("new", "old", "expect", "texts"),
    [
        ({"turn": LATE_CRASH}, {}, 1, [f"Only new{QUICK} faults", "crash in turn 2", "| ouch"]),
        ({"turn": "time.sleep(9)"}, {}, 1, [f"Only new{QUICK} runs out of time", "not a choice"]),
        ({"turn": "time.sleep(9)"}, {"turn": "time.sleep(8)"}, 1, ["both run out of time"]),
        ({"start": "sys.exit(3)"}, {"start": "sys.exit(4)"}, 1, ["both fail to start", "code 3", "code 4"]),
        ({"turn": "sys.exit(3)"}, {"turn": "sys.exit(4)"}, 1, ["Nothing was compared", "crash in turn 1"]),
        ({"turn": LATE_CRASH}, {"turn": LATE_CRASH}, 0, ["1 position ", "fault alike in 1 game"]),
        (
            {"turn": """reply='{"action":7}'"""},
            {"turn": """reply='{"action":7.0}'"""},
            0,
            ["illegal in turn 1"],
        ),
    ],
)
def test_faults_never_pass_silently(here, new, old, expect, texts):
    write_script(here / f"new{QUICK}", **new)
    write_script(here / f"old{QUICK}", **old)
    limits = ["--turn-ms", 100, "--bank-ms", 0]
    out = diff("tron", f"new{QUICK}", f"old{QUICK}", "--seed", 1, "--games", 1, *limits, expect=expect)
    for text in texts:
        assert text in out


def test_a_solo_game_needs_no_opponent(here):
    out = diff("tetris", "random", "random", "--seats", 1, "--games", 1, expect=0)
    assert "of 1 game of tetris" in out
    assert "same version" in out


def test_orders_in_another_order_are_one_choice(here):
    write(
        here / "bot.py",
        """\
        from arena.bots.ants.forager import PARAMS, Forager
        from arena.sdk import run

        class Mine(Forager):
            def act(self, observation):
                orders = list(super().act(observation))
                if len(orders) > 1:
                    open(self.params["mark"], "w").close()
                return orders[:: self.params["step"]]

        run(Mine, params=PARAMS)
        """,
    )
    bots = [f"bot.py:step={step},mark={here / 'several'}" for step in (1, -1)]
    out = diff("ants", *bots, "--games", 1, "--option", "max_turns=30", expect=0)
    assert "in 30 positions" in out
    assert (here / "several").exists()


def choice(action):
    return Choice(json_text(action))


def test_actions_are_json_values():
    assert choice({"a": 1, "b": 2}).equals(choice({"b": 2, "a": 1}))
    assert not choice([True]).equals(choice([1]))
    assert not choice([True]).resembles(choice([1]))
    assert choice([[1, 2], [3, 4]]).resembles(choice([[3, 4], [1, 2]]))
    assert not choice([[1, 2]]).resembles(choice([[2, 1]]))
    game = make_game("tron", seed=1)
    assert same_effect(game, {0: "N", 1: "S"}, 0, choice("N"))
    assert not same_effect(game, {0: "N", 1: "S"}, 0, choice("S"))
    assert game.turn == 0


def test_long_actions_show_what_differs():
    orders = [[row, 1, "N"] for row in range(20)]
    finding = Finding(5, choice([*orders, [0, 0, "E"]]), choice(orders), "board", private_views=True)
    match = MatchSpec("", "ants", {}, None, 0, [Seat("baseline", "", {}, Limits(1, 1, 1), None)] * 2)
    comparison = Comparison("ants", "a", "b", False, stop=Case(ProbeMatch(match, 1), 0, finding))
    text = describe_comparison(comparison, ["arena"], [])
    assert 'only here: [0,0,"E"]\n' in text
    assert "only here: nothing" in text
    assert "Seat 1 has its own view" in text


def test_the_old_version_defaults_to_head(here):
    write_script(init(here) / f"mine{QUICK}")
    commit(here, "Go east")
    write_script(here / f"mine{QUICK}", turn="""reply='{"action":"N"}'""")
    out = arena("diff", "tron", f"mine{QUICK}", "--seed", 1, "--games", 1, expect=1).stdout
    assert out.startswith(f"mine{QUICK} and mine{QUICK}@HEAD choose differently.")
    assert 'new: "N"\nold: "E"' in out


def test_bad_input_exits_2(here):
    write_bot(here / "a.py")
    write_bot(here / "b.py")
    assert "matches 2 bots" in arena("diff", "tron", "*.py", "a.py", expect=2).stderr
    assert "unknown game" in arena("diff", "chess", "one", "two", expect=2).stderr


def test_a_protocols_options_are_checked_as_in_every_command(here):
    write(here / "bot/bot.yaml", "protocol: tbp\ncommand: python bot.py\n")
    write(here / "bot/bot.py", "")
    assert "needs the option preset=guideline" in arena("diff", "tetris", "bot", "bot", expect=2).stderr
