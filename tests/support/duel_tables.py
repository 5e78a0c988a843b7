"""Reads a table as `arena rate` does, as a list of (first player, second player, the first one's points)."""

from arena.analysis.result_columns import Columns
from arena.analysis.results_csv import ResultsReader
from arena.csv_table import CsvTable


def read_results(path, **options):
    columns = Columns(**{option: tuple(names.split(",")) for option, names in options.items()}).completed()
    matches = ResultsReader(CsvTable(path, columns.names), columns).read()
    return [(*players, (1 + (own > other) - (own < other)) / 2) for players, (own, other), *_ in matches]
