"""What an instructor writes: exercises, their right answers and mistakes, and their templates."""
