"""A home's measured channels: how they are held, stored and lined up for billing."""
