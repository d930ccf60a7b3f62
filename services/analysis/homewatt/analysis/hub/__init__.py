"""Readings, prices and the solar forecast from Home Assistant."""
