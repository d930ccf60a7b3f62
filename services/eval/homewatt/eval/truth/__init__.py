"""What is true of a home, worked out from its raw readings without asking Homewatt."""
