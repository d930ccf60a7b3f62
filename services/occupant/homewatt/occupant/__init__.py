"""Occupant agents, simulated homes and populations."""
