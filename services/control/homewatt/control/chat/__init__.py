"""Answering about devices and plans with no language model."""
