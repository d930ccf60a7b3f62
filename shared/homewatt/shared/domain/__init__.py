"""What several services know about homes and energy. The runtime imports none of it."""
