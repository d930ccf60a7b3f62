"""Working out what a message asks, and of which specialist, with no language model."""
