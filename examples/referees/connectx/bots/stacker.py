"""Fills the columns from the middle outwards."""


def agent(observation, configuration):
    columns = [column for column in range(configuration.columns) if not observation.board[column]]
    return min(columns, key=lambda column: abs(column - configuration.columns // 2))
