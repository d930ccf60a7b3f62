"""Live prices from Home Assistant's sensors."""
