"""Ratings, intervals and head-to-head figures. Pure functions of results: no files, clocks or processes."""
