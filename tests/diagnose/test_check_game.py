"""`arena check-game` finds each way to break the contract, and says where."""

from pathlib import Path

import pytest
from harness import ROOT, processes_under, write
from nims import EXAMPLE, SOLO, START, TAKE, VIEW, edited, line_of, member, method, write_nim

from arena.api import check_game as api
from arena.diagnose import contract, game_check
from arena.diagnose.game_steps import GameCheckSpec, GameStep

pytestmark = pytest.mark.usefixtures("here")

SAMPLE = method("sample_action(self, seat, rng)", "return rng.randint(1, min(3, self.stones))")
NOT_LEGAL = "type(take) is not int or not 1 <= take <= most"
SECRET = {NOT_LEGAL: "take != 'secret'", TAKE: "self.stones -= 1"}
LIMIT = "self.turn == self.options.max_turns"
OWN_DROPS = edited(
    SAMPLE,
    method("playing(self)", "return [0, 1] if self.to_move() else []"),
    method("_drop(self, seats)", "self.stones = 0"),
    {
        "ranks_by\n": "ranks_by, IN_PROGRESS, TURN_LIMIT\n",
        "if self.stones else": f"if self.stones and not {LIMIT} else",
        "[(seat, take)] = actions.items()": "seat = 1 - self.turn % 2\n        take = actions.get(seat)\n"
        "        if seat in dropped:\n            return self._drop(dropped)",
        "            return {seat:": "            self._drop([seat])\n            return {seat:",
        "{take!r}": "{take!r:.40}",
        "self.scores)\n": "self.scores[:], IN_PROGRESS if self.to_move() else TURN_LIMIT if self.stones else 'over')\n",
    },
)
"""This Nim does all that Arena would otherwise do for it, so it can get all of that wrong."""


@pytest.fixture
def steps(monkeypatch):
    """A function that checks a game in this process, with few seeds, and returns the steps that are not ok."""
    monkeypatch.setattr(game_check, "_MOST_SEEDS", 1)
    monkeypatch.setattr(game_check, "_TRACED_POSITIONS", 2)
    monkeypatch.setattr(game_check, "_TRACE_SECONDS", 0)
    monkeypatch.setattr(contract, "LONGEST_GAME", 200)

    def check(game, only=None):
        if only:
            monkeypatch.setattr(
                game_check, "STEPS", tuple(dict.fromkeys(["start", only, "determinism", "processes"]))
            )
        updates = []
        record = game_check.check_game(GameCheckSpec("", str(game), 1, None, None, {}), updates.append)
        assert record.refusal == ""
        return {step.name: step for step in updates if isinstance(step, GameStep) and step.mark != "ok"}

    return check


def after_take(line):
    return {TAKE: f"{TAKE}\n        {line}"}


def with_dice(use):
    return {"[0, 0]": "[0, 0]; self.dice = random.Random(self.seed)", **use}


ROLL = after_take("self.scores[0] += self.dice.randrange(999)")
NO_SAMPLE = "return rng.randint(1, min(3, self.stones))"
BREACHES = [
    ("start", {START: "0"}, "def to_move", "over at its start"),
    ("start", {"IN_PROGRESS if": "'on' if"}, "def result", "Give IN_PROGRESS"),
    ("start", member("presets = {'a': {}, 'b': {'size': 1}}"), "", "unknown option 'size'"),
    ("random play", {NO_SAMPLE: "return 7"}, "def sample_action", "forfeit a sampled action"),
    ("determinism", {START: "99 + uuid.uuid4().int"}, "def __init__", "`observe` differs"),
    ("determinism", after_take("self.scores[0] = time.perf_counter()"), "def _step", "`result` differs"),
    ("ending", {TAKE: "pass"}, "def to_move", "had not ended"),
    ("ending", {"[0, 1] if": "[self.turn % 2] if"}, "def playing", "came back"),
    ("ending", after_take("1 / self.stones"), "1 / self", "ZeroDivisionError"),
    ("purity", after_take("self.turn > 9 and random.random()"), "random.random()", "shared generator"),
    ("purity", after_take("self.late = time.time() > 1e10"), "time.time()", "the clock"),
    ("purity", after_take("self.name = uuid.uuid4()"), "uuid4", "random bytes"),
    ("plain JSON", {VIEW: "(self.stones,)"}, "def observe", "no plain JSON"),
    (
        "plain JSON",
        {VIEW: "self.scores", **after_take("self.scores[0] += 1")},
        "def observe",
        "changed later",
    ),
    ("plain JSON", {'{"most": 3}': "self.stones"}, "def setup", "setup changes"),
    ("plain JSON", method("integer_state(self)", "return ['a']"), "def integer_state", "integers"),
    ("looking", with_dice({VIEW: "self.dice.random()"}), "def observe", "looks twice"),
    ("plain JSON", method("observe_json(self, seat)", "return b'1'"), "def observe(", "not sent what"),
    ("clone", method("clone(self)", "return self"), "def clone", "change the original"),
    ("any action", {"type(take) is not int or ": ""}, "1 <= take", "TypeError"),
    (
        "any action",
        {NOT_LEGAL: "take not in range(1, most + 1)", **after_take("'abcd'[take]")},
        "'abcd'",
        "float",
    ),
    ("any action", {"{take!r:.40}": "{take!r}"}, "def _step", "over 499 bytes"),
    ("any action", {"self._drop([seat])": "pass"}, "def _step", "forfeited seat plays on"),
    ("any action", {"actions.get(seat)": "actions.get(seat, 1)"}, "def _step", "missing action"),
    ("any action", {"actions.get(seat)": "actions.get(1, actions.get(0))"}, "def _step", "out of turn"),
    ("drops", {"self.stones = 0": "self.stones *= len(seats) - 1"}, "def _drop", "dropped seat plays on"),
    ("drops", {"if seat in dropped": "if False"}, "def _step", "action counted"),
    ("max_turns", {LIMIT: "False"}, "def to_move", "with max_turns=1, the game plays on"),
    ("max_turns", {"TURN_LIMIT if": "'late' if"}, "def result", "(1, 'late')"),
    (
        "chance",
        {**with_dice(ROLL), **method("has_chance(self)", "return False")},
        "def has_chance",
        "seed matters",
    ),
    ("facts", method("facts(self)", "return {'a b': 1}"), "def facts", "needs another name"),
]


@pytest.mark.parametrize(("name", "edit", "culprit", "words"), BREACHES)
def test_a_breach_fails_its_step(steps, name, edit, culprit, words):
    step = steps(write_nim(edit, text=OWN_DROPS), name)[name]
    assert (step.mark, step.place) == ("FAILED", culprit and line_of(culprit))
    assert words in step.message


def test_sound_games_pass(steps):
    assert steps(EXAMPLE / "nim.py") == steps(write_nim(text=OWN_DROPS)) == {}
    assert steps(ROOT / "examples/connect-four/connect_four/rules.py") == {}
    assert steps("tron") == {}


@pytest.mark.parametrize(
    ("name", "edit", "words"),
    [
        ("start", member("seat_count = 4"), "Did you mean `seat_counts`?"),
        ("purity", member("WORDS = open(__file__).close()"), "opens a file"),
        ("chance", with_dice(ROLL), "has_chance(self) return True"),
        ("ending", {TAKE: "pass"}, "until Arena's limit"),
        ("ending", SOLO, "score more by a fault"),
    ],
)
def test_a_doubt_is_a_warning(steps, monkeypatch, name, edit, words):
    for module in "arena.engines.completion", "arena.diagnose.contract":
        monkeypatch.setattr(f"{module}.MAX_TURNS", 150)
    (step,) = steps(write_nim(edit, SAMPLE)).values()
    assert (step.name, step.mark) == (name, "warning")
    assert words in step.message


def test_chance_late_in_a_game_is_found(steps, monkeypatch):
    monkeypatch.setattr(game_check, "_TRACE_SECONDS", 60)
    late = after_take("self.scores[1 - seat] = self.stones or random.Random().random()")
    assert "`result` differs" in steps(write_nim(SAMPLE, {START: "60"}, late), "start")["determinism"].message


def test_the_highest_seat_count_is_checked_too(steps):
    assert steps(write_nim(member("seat_counts = range(2, 5)")))["start"].moment.startswith("4 seats")


def test_a_slip_that_only_a_legal_guess_reaches_is_shown(steps):
    step = steps(write_nim({TAKE: "self.stone -= take"}), "random play")["random play"]
    assert (step.mark, step.place, "AttributeError" in step.message) == (
        "FAILED",
        line_of("self.stone -="),
        True,
    )


def test_guesses_that_the_rules_ignore_are_no_check(steps):
    ignoring = {'return {seat: f"take 1 to {most} stones, not {take!r}"}': "return {}"}
    step = steps(write_nim(SECRET, ignoring, member("presets = {'short': {'max_turns': 4}}")))["random play"]
    assert (step.mark, "no more than None" in step.message) == ("not tried", True)


def test_a_game_passes(command, monkeypatch):
    monkeypatch.setattr(api, "HASH_SEEDS", api.HASH_SEEDS[:2])
    lines = command("check-game", write_nim(SAMPLE, {START: "2"})).splitlines()
    assert [line[:2] for line in lines[:-2]] == ["ok"] * len(game_check.STEPS)
    assert lines[-1].endswith("nim.py passed the check.")


def test_what_could_not_be_checked_does_not_pass(command):
    said = command("check-game", write_nim(SECRET), expect=1)
    assert "not tried  any action   it needs sample_action" in said
    assert "could not be checked in full" in said


def test_the_order_of_a_set_is_found_in_another_process(monkeypatch):
    monkeypatch.setattr(api, "HASH_SEEDS", api.HASH_SEEDS[:2])
    game = str(write_nim(SAMPLE, {VIEW: "[self.stones, *set('abcdefgh')]", START: "2"}))
    *others, last = api.check_game(game, seed=0, seats=None, map_file=None, options={}, timeout=60)
    assert {step.mark for step in others} == {"ok"}
    assert (last.name, last.mark, "Sort a set" in last.message) == ("processes", "FAILED", True)


def test_a_game_that_hangs_is_ended_and_shown_with_its_action(command, here):
    write_nim(SAMPLE, {START: "2", "most = min(": "while take == 10**30: pass\n        most = min("})
    said = command("check-game", "nim.py", "--timeout", 1, expect=1)
    assert "FAILED     any action   it was stuck for 1 s" in said
    assert f"In {line_of('while take')}.\n" in said
    assert f"At seed 0, turn 1, seat 0 playing {10**30}.\n" in said
    assert processes_under(here) == []


def test_a_game_that_ends_its_process_fails(command):
    assert "FAILED     start        it ended its" in command(
        "check-game", write_nim({START: "os._exit(0)"}), expect=1
    )


def test_a_game_that_does_not_load_and_an_outside_referee_are_refused(command):
    said = command("check-game", write_nim({"def _step": "def step"}), expect=2)
    assert said.startswith("Error: nim.py, line 5: Nim lacks _step")
    assert "arena play" in command("check-game", write(Path("referee.yaml"), "command: x {bots}"), expect=2)
