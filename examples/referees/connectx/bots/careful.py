"""Wins or blocks if it can. Otherwise it plays at random, drawn to the middle by the param `centre`."""

import json
import os
import random

from kaggle_environments.envs.connectx.connectx import is_win

# Read the params on import: both agents share one process, and so one environment.
CENTRE = json.loads(os.environ.get("ARENA_PARAMS", "{}")).get("centre", 0.0)


def agent(observation, configuration):
    columns = [column for column in range(configuration.columns) if not observation.board[column]]
    for mark in (observation.mark, 3 - observation.mark):
        for column in columns:
            if is_win(observation.board, column, mark, configuration, has_played=False):
                return column
    return max(
        columns, key=lambda column: random.random() - CENTRE * abs(column - configuration.columns // 2)
    )
