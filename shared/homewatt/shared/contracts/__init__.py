"""Messages on the bus, a module for each owning service."""
