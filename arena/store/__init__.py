"""The SQLite file that holds a run."""
