"""One occupant, who is shown a room every 15 minutes and decides what to do."""
