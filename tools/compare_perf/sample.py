"""Draws the points to compare. A smaller sample is the start of a larger."""

import random
from collections.abc import Callable

from .vmlinux import Frame, Vmlinux


def _draw(vmlinux: Vmlinux, seed: str, count: int,
          point_of: Callable[[Frame], str]) -> list[str]:
    """Picks a symbol, a byte of its code, and one of the calls around it."""
    chance = random.Random(seed)
    symbols = [symbol for symbol in vmlinux.symbols if symbol.size]
    points: dict[str, None] = {}
    while len(points) < count:
        symbol = chance.choice(symbols)
        address = symbol.address + chance.randrange(symbol.size)
        frame = chance.choice(vmlinux.frames(address))
        if frame.function and frame.line:
            points[point_of(frame)] = None
    return list(points)


def functions(vmlinux: Vmlinux, seed: int, count: int) -> list[str]:
    return _draw(vmlinux, f"functions {seed}", count,
                 lambda frame: frame.function)


def lines(vmlinux: Vmlinux, seed: int, count: int) -> list[str]:
    return _draw(vmlinux, f"lines {seed}", count,
                 lambda frame: f"{frame.file}:{frame.line}")
