"""The programming languages that students answer in."""

from typing import Literal

Kernel = Literal["python", "r"]

KERNELS: dict[Kernel, str] = {"python": "Python", "r": "R"}  # with the names that people read
