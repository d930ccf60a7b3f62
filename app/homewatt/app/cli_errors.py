"""Refusals that only the command line has."""

from homewatt.shared.errors import Invalid


class UnreadableFlag(Invalid):
    """A word in place of a number, or an unknown choice. As an unknown flag, it exits with 2."""
