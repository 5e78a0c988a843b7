"""What is derived from a store: tables, CSV files and terminal output."""
