"""Answering in a conversation with no language model."""
