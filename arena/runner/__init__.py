"""Many matches: workers and resuming."""
