"""Skills and listeners. Every module here is found and served without being listed anywhere."""
