"""Builds the environments that the key `requirements` asks for."""
