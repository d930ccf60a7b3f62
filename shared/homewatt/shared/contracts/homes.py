"""The router's news of homes. The home itself travels on every message's envelope."""

from homewatt.shared.messages import Event


class HomeCreated(Event):
    """Each service seeds its own part of a home that has a template."""


class HomeChanged(Event):
    """Its zone, currency, billing day, location, profile or sandbox clock is different."""


class HomeDeleted(Event):
    """The runtime removes the home's records and blobs; listen only for data kept elsewhere."""
