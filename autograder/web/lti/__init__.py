"""The pages that a learning platform opens or calls."""
