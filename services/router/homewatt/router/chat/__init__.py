"""Conversations, and the turn that answers one message."""
