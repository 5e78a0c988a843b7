"""Reads YAML into typed settings."""
