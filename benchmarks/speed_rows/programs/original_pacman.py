"""Times Berkeley's Pacman engine, from the folder given, on the map and moves in a JSON file.

Prints the CPU seconds of a game, and the positions, dots and score at its end.
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from time import process_time

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
capture, layout = import_module("capture"), import_module("layout")
rows, moves, games = json.loads(Path(sys.argv[2]).read_text())
spent = 0.0
for _ in range(games):
    state = capture.GameState()
    state.initialize(layout.Layout(rows), 4)
    state.data.timeleft = len(moves)
    began = process_time()
    for agent, action in moves:
        state.makeObservation(agent)  # Its own game loop copies the state once more, which is left out.
        state = state.generateSuccessor(agent, action)
    spent += process_time() - began
positions = [state.getAgentPosition(agent) for agent in range(4)]
print(json.dumps([spent / games, [positions, state.data.food.asList(), state.data.score]]))
