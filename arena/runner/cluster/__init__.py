"""This package plays matches on a Dask cluster. Dask places the work, and each of its threads drives one slot."""
