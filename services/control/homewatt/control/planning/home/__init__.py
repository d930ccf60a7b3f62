"""Plans for a real home: from its devices, prices and forecasts to a draft proposal."""
