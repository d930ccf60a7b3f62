"""The reader of each service's requests."""

from homewatt.router.understanding import commands, lookups
from homewatt.router.understanding.intents import Route
from homewatt.router.understanding.said import Reader

READERS: dict[Route, Reader] = {"control": commands.READER, "knowledge": lookups.READER}
