"""A small, sound file of each kind that users write."""

import json

TOURNAMENT = """\
name: Frühling
seed: 7
limits: {turn_ms: 20}
games:
  - game: tron
    options: {max_turns: 9, max_walls: 0.1}
bots:
  - random
  - &calm {name: no, builtin: baseline, challenger: true}
  - <<: *calm
    name: "1.10"
"""
BOT_YAML = """\
command: python bot.py --fast
files: [bot.py]
params:
  who: Zoë
  weights: &w [1, 0.5, {a: null}]
  again: *w
  motto: |
    two
    lines
"""
RESULTS = 'Cup\nplayer_a;player_b;score_a;note\nZoë;007;1-0;"a;b"\n1.10;no;0,5;\nno;Zoë;0;x\n'
POSITION = """\
{"format": 1, "game": "tron", "rules_version": 1, "seats": 3, "seed": 7, "bot_seed": 7,
"options": {"max_turns": 9}, "map_text": null, "early_drops": [[2]],
"steps": [{"0": "N", "1": "S"},
{"0": "N", "1": "S"}]}
"""
GAMES_WITH_MAPS = ("ants", "bomberman", "pacman", "tron")


def open_map(game, side=8):
    """A square map with little on it. Tron's has no border, so it ends in a row of spaces."""
    if game == "tron":
        return f"{side} {side}\n" + "12".ljust(side) + "\n" + (" " * side + "\n") * (side - 1)
    if game == "pacman":
        inside = ["13.".ljust(side - 5) + ".24", *[" " * (side - 2)] * (side - 3)]
        return "".join(f"%{row}%\n" for row in ["%" * (side - 2), *inside, "%" * (side - 2)])
    if game == "ants":
        rows = ["0".ljust(side // 2, ".") + "1".ljust(side - side // 2, "."), *["." * side] * (side - 1)]
        return f"rows {side}\ncols {side}\nplayers 2\n" + "".join(f"m {row}\n" for row in rows)
    stats = {"hp": 3, "inventory": {"bombs": 5}, "blast_diameter": 3, "invulnerable": 0, "stunned": 0}
    units = {
        unit: {"coordinates": [x, 0], "unit_id": unit, "agent_id": agent, **stats}
        for unit, agent, x in (("c", "a", 0), ("d", "b", side - 1))
    }
    entities = [{"created": 0, "x": 2, "y": 1, "type": "o", "hp": 3}]
    state = {"world": {"width": side, "height": side}, "unit_state": units, "entities": entities}
    return json.dumps(state, indent=1) + "\n"
