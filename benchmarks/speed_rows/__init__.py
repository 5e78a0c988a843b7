"""The rows of `speed.py`. Each module has a list `ROWS`."""
