"""Drops its checker in any open column."""

import random


def agent(observation, configuration):
    return random.choice([column for column in range(configuration.columns) if not observation.board[column]])
