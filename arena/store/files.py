"""The names that a store takes in a results folder."""

STORE_FILE = "arena.sqlite"
WORK_FOLDER = ".arena"
"""Holds the lock and the bots' copies while a run is going on."""
