"""Results as CSV, JSON, Markdown and JUnit files."""
