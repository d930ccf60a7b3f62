"""The REST surface that skills opt into."""
