"""Meter files, readings, tariffs, bills and insight."""
