"""Least-cost schedules, and the home plans that are built on them."""
