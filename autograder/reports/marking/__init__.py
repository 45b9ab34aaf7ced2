"""What a marker reads: an answer among its cells, and the guide beside it."""
