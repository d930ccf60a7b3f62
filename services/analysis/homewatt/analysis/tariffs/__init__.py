"""Tariffs: what they say, and the files that they come in."""
