"""Times the contest's Ants engine, from the folder given, on the JSON lines of its input.

The first has the game's options, and each other some turns of every seat's order lines. For those it prints the
CPU seconds, and each turn's CRC-32 of the seats' views.
"""

import json
import sys
import zlib
from importlib import import_module
from time import process_time

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
game = import_module("ants").Ants(json.loads(input()))
game.start_game()
for turns in map(json.loads, sys.stdin):
    spent, checksums = 0.0, []
    for orders in turns:
        began = process_time()
        game.start_turn()
        for seat, lines in enumerate(orders):
            game.do_moves(seat, lines)
        game.finish_turn()
        game.game_over()
        views = [game.get_player_state(seat) for seat in range(len(orders))]
        spent += process_time() - began
        checksums.append(zlib.crc32("".join(views).encode()))
    print(json.dumps([spent, checksums]), flush=True)
