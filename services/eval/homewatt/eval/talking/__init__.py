"""Holding one conversation: the user, the system under test and the sandbox home."""
