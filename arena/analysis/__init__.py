"""What is derived from a store: summaries, tables, verdicts and single matches."""
