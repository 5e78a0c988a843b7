"""One match: processes, protocol and clocks."""
