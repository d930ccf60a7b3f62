"""Devices: what each can do, and reading and setting them."""
