"""A home's weather: where it comes from, and what it means for energy."""
