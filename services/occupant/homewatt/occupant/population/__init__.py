"""Many homes at once, and what demand-response signals do to their load."""
