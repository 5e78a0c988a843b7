"""HTML pages: replays and reports. Each is one file that needs no network."""
