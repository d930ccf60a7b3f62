"""Hourly weather: read from a file, or made up."""
