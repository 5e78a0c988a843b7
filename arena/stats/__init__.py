"""Ratings, intervals and head-to-head figures. Nothing here touches a file, a clock or a process."""
