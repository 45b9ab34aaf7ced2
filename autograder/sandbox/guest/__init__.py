"""What runs beside student code: server (warm, forks) -> confinement -> steps -> shell.

`obstacles` and `fallout` follow what our environment kept from running. `r/` does the same for R.
"""
