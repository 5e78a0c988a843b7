"""A class: the download of its hand-ins, its roster, and one bot for each team."""
