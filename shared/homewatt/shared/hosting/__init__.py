"""What a host hands each service: its ports, the directory of homes, and an outbox on them."""
