"""Published plans: finding a utility's, reading them, and knowing which a home can buy."""
