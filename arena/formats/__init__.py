"""Formats decide who plays whom next."""
