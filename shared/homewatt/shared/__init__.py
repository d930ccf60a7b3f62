"""What two or more services need: contracts, ports, adapters and the skill runtime."""
