"""Proposals: filing them, deciding on them and carrying them out."""
