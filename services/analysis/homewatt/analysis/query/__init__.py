"""One engine for any question about the readings."""
