"""Find why an answer is wrong by trying its code, when feedback is written. `explain.py` gives the order."""
