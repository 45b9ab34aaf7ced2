"""From source to notebooks: draw each variant, record it, render it, and prove it sound."""
