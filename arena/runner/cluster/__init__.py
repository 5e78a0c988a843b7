"""Plays matches on a Dask cluster. Dask carries and places the work; each of its threads drives one worker slot."""
