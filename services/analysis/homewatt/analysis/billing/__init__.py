"""Bills and prices, worked out from readings and a tariff."""
