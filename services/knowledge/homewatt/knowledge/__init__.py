"""Documents, retrieval and weather."""
