"""Observes what a bot or its build really uses: files, folders and packages."""
