"""From settings to matches, lazily."""
