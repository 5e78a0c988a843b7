"""The twenty kits. Each game is one test, so that its kits are built once however the tests are shared out."""

import json
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest
from harness import WINDOWS, write
from toolbox import need

import arena
from arena.match.metrics import MetricReader
from arena.match.replay import Replay
from arena.registry import kits
from arena.system import commands

LANGUAGES = ("python", "javascript", "cpp", "java")
COMPILERS = ("c++", "g++", "clang++")
# For each game: the options of a duel that is long enough to be won, and short matches as seats and options.
GAMES = {
    "tron": ({}, [(4, {"max_turns": 20})]),
    "pacman": ({"max_turns": 240}, [(2, {"preset": "classic", "max_turns": 20})]),
    "ants": ({"min_area": 400, "max_area": 400, "max_turns": 120}, [(3, {"max_turns": 10})]),
    "bomberman": ({"max_turns": 150}, [(2, {"max_turns": 10})]),
    "tetris": ({}, [(1, {"max_turns": 15}), (3, {"preset": "guideline", "max_turns": 15})]),
}
METRICS = {"tron": "room", "pacman": "carrying", "ants": "ants", "bomberman": "safe", "tetris": "cost"}
# `arena check` starts a bot many times, so it gets one kit of each game, and at least one of each language.
CHECKED = {"tron": "cpp", "pacman": "java", "ants": "javascript", "bomberman": "python", "tetris": "python"}


def languages_to_try():
    """No C++17 compiler runs under Wine, so on Windows that kit is tried only if there is one."""
    need("node"), need("javac")
    if WINDOWS and not any(map(shutil.which, COMPILERS)):
        return [language for language in LANGUAGES if language != "cpp"]
    need(*COMPILERS)
    return LANGUAGES


def moves(record):
    return [step for chunk in Replay(record.replay).chunks() for step in chunk.actions]


@pytest.mark.parametrize("game", GAMES)
def test_each_kit_beats_random_and_repeats_its_moves(command, staged_bots, here, game):
    languages = languages_to_try()
    assert tuple(kits(game)) == LANGUAGES
    for language in languages:
        command("new", game, language, "--lang", language)
    # All games share the build command, so only one of them pays for the optimiser.
    if game != "tron" and "cpp" in languages:
        settings = here / "cpp/bot.yaml"
        settings.write_text(settings.read_text().replace("-O2", "-O0"))
    checked = CHECKED[game] if CHECKED[game] in languages else "python"
    report = command("check", game, checked, "--option", "max_turns=4", "--turn-ms", "60000")
    assert not re.search("warning|not tried", report, re.IGNORECASE), report

    duel, short_matches = GAMES[game]
    played = {}
    with staged_bots(game, [*languages, "random"]) as play:

        def moves_in_last_seat(bot):
            return [
                moves(play(*["random"] * (seats - 1), bot, **options)) for seats, options in short_matches
            ]

        for language in languages:
            when_fresh = moves_in_last_seat(language)
            record = play(language, "random", **duel)
            assert [seat.rank for seat in record.seats] == [1, 2], language
            replay = Replay(record.replay)
            assert replay.ending.logs[0].endswith("Playing seat 0 of 2\n")
            assert next(replay.chunks()).debug[0][2].note
            assert list(record.seats[0].metrics) == [METRICS[game]]
            assert not record.seats[0].warnings
            assert moves_in_last_seat(language) == when_fresh, language
            played[language] = moves(record), when_fresh, record.seats[0].metrics
    # These three have the same random generator, so they must agree move for move.
    assert played["javascript"] == played.get("cpp", played["java"]) == played["java"]


def test_the_tetris_kit_stays_legal_with_its_stack_at_the_ceiling(command):
    command("new", "tetris", "kit")

    class Reckless(runpy.run_path("kit/bot.py")["MyBot"]):
        def cost(self, cells, x, y):
            return 0  # The bot then chooses among all its placements at random.

    for seed in range(40):
        game = arena.make_game("tetris", seats=1, seed=seed, preset=("guideline", "quest")[seed < 4])
        bot = Reckless()
        start = {"game": "tetris", "seat": 0, "seats": 1, "seed": seed, "setup": game.setup(0), "params": {}}
        bot._begin(start | {"limits": {"start_ms": 1}}, {})
        while game.to_move():
            game.step({0: bot.act(game.observe(0))})
        assert game.result().reason == "top-out"


ECHOES = {
    "javascript": """
        const { Bot, run } = require("./arena.js");
        run(class extends Bot {
          act(seen) {
            console.log("chatter é€");
            this.debug("é", { cells: [[1, 2, 0.5]] });
            if (this.turn > 7) return 0;
            this.metric({ depth: 1, safe: true, nan: NaN, far: -Infinity, text: "1", loop: this });
            this.metric({ depth: 7n, 'a"\\ud800': 1, ["x".repeat(2e6)]: 1 });
            this.metric();
            for (let i = 0; i < 5000; i++) this.metric({ [-i]: 1 });
            this.metric({ depth: 8n });
            return [seen, this.params];
          }
        });
        """,
    "cpp": """
        #include <cmath>
        #include "arena.hpp"
        struct Echo : Bot {
          Json act(const Json& seen) override {
            std::puts("chatter é€");
            debug("é", Json::list({Json::list({1, 2, 0.5})}));
            if (turn > 7) return 0;
            metric("depth", 1), metric("safe", true), metric("nan", NAN), metric("far", -INFINITY);
            metric("depth", size_t{7}), metric("a\\"\\xff", 1), metric(std::string(2000000, 'x'), 1);
            for (int i = 0; i < 5000; i++) metric(std::to_string(i), 1);
            metric("depth", 8);
            return Json::list({seen, params});
          }
        };
        int main() { return Bot::run<Echo>(); }
        """,
    "java": """
        import java.util.List;
        public class MyBot extends Bot {
            public Object act(Json seen) {
                System.out.println("chatter é€");
                debug("é", List.of(List.of(1, 2, 0.5)), List.of());
                if (turn > 7) return 0;
                metric("depth", 1); metric("safe", true); metric("nan", Double.NaN); metric("far", -1 / 0.0);
                metric("depth", 7L); metric("a\\"\\ud800", 1); metric("x".repeat(2000000), 1); metric(null, 1);
                for (int i = 0; i < 5000; i++) metric("" + i, 1);
                metric("depth", 8);
                return List.of(seen, params);
            }
            public static void main(String[] arguments) throws Exception { run(MyBot::new); }
        }
        """,
}


@pytest.mark.parametrize("language", ECHOES)
def test_a_loop_carries_any_json_both_ways_and_keeps_prints_out_of_it(command, here, language):
    if language not in languages_to_try():
        pytest.skip("no C++ compiler is installed")
    command("new", "tron", ".", "--lang", language)
    write(here / Path(kits("tron")[language].files[0]).name, ECHOES[language])
    keys = dict(re.findall(r"(?m)^(\w+): (.*)", (here / "bot.yaml").read_text()))
    if "build" in keys:
        subprocess.run([*commands.split(keys["build"].replace("-O2", "-Werror"))], check=True)
    value = {
        'a "key", with: all\\': ["", "é€😀", "\0\b\f\n\r\t/\x7f\u2028", "[{,:}]"],
        "numbers": [0, -7, 2**31 - 1, 10**15 - 1, 0.1, -2.5e-7, 1e300],
        "rest": [True, False, None, [], {}, [[{"": {}}]]],
    }
    start = {
        "game": "tron",
        "seat": 0,
        "seats": 2,
        "seed": 2**31 - 1,
        "limits": {"start_ms": 9},
        "setup": None,
    }
    lines = [
        json.dumps({"type": "start", "params": value, **start}),
        json.dumps({"type": "news"}),
        json.dumps({"type": "turn", "turn": 7, "turn_ms": 9, "observation": value}, ensure_ascii=False),
        json.dumps({"type": "turn", "turn": 8, "turn_ms": 9, "observation": None}),
        json.dumps({"type": "end", "result": {}, "observation": None}),
    ]
    done = subprocess.run(
        commands.split(keys["command"]),
        input="\n".join([*lines, ""]).encode(),
        capture_output=True,
        check=True,
    )
    ready, answer, next_answer = map(json.loads, done.stdout.splitlines())
    assert ready == {"ready": True, "reuse": True, "rereads_params": True}
    assert (answer["action"], answer["turn"]) == ([value, value], 7)
    assert (answer["debug"]["note"], answer["debug"]["cells"]) == ("é", [[1, 2, 0.5]])
    line, reader = done.stdout.splitlines()[1], MetricReader(lambda _: None)
    assert len(line) < 2000
    metrics = msgspec.json.decode(line.decode(), type=dict[str, msgspec.Raw])["metrics"]
    assert reader.read(metrics, 7) == {"depth": 8, "safe": 1}
    assert reader.warning
    assert "metrics" not in next_answer
    assert done.stderr.decode().splitlines()[-1] == "chatter é€"
