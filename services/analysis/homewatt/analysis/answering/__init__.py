"""Answering a chat request with no language model, by choosing skills and their arguments."""
