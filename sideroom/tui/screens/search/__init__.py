"""Search as the user types."""
