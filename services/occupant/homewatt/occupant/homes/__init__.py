"""Simulated homes: from what people do, and the weather, to what the meter reads."""
