"""Inside gdb: lists a program's functions, lines and instructions."""
import os
import re
from collections.abc import Iterator
from typing import Any

from against_gdb.gdb_api import gdb
from against_gdb.model import Point


def function_blocks(address: int) -> Iterator[Any]:
    """From the innermost inlined copy to the function that holds them."""
    block = gdb.block_for_pc(address)
    while block is not None:
        if block.function is not None:
            yield block
        block = block.superblock


def plain_name(function: Any) -> str:
    return str(function.name).split(".")[0]


def source_tables() -> Iterator[Any]:
    gdb.execute("maint expand-symtabs")
    listing = gdb.execute("maint info symtabs", to_string=True)
    for file in sorted(set(re.findall(r"\{ symtab (.*\.c) \(", listing))):
        try:
            yield gdb.decode_line(f"'{file}':1")[1][0].symtab
        except gdb.error:
            continue


def points_in(table: Any, extents: set[tuple[int, int]]) -> Iterator[Point]:
    file = os.path.basename(table.filename)
    rows = [row for row in table.linetable() or [] if row.line]
    starts = {}
    for row in rows:
        blocks = list(function_blocks(row.pc))
        extents.update((block.start, block.end) for block in blocks[-1:])
        for block in blocks:
            name = plain_name(block.function)
            yield Point("function", name, name)
            # An inlined copy's own line is that of its call.
            for symbol in (symbol for symbol in block if symbol.is_argument):
                if os.path.basename(symbol.symtab.filename) == file:
                    starts[symbol.line] = name
        if blocks and blocks[-1].function.symtab.filename == table.filename:
            starts[blocks[-1].function.line] = plain_name(blocks[-1].function)
    for line in {row.line for row in rows}:
        # C's functions do not nest.
        start = max((start for start in starts if start <= line), default=0)
        if start:
            yield Point("line", f"{file}:{line}", starts[start], line)


def main() -> list[Point]:
    extents: set[tuple[int, int]] = set()
    points = {point for table in source_tables()
              for point in points_in(table, extents)}
    architecture = gdb.selected_inferior().architecture()
    for start, end in extents:
        # A function with a cold part spans all that lies between the two.
        if any(start < other < end for other, _ in extents):
            continue
        for instruction in architecture.disassemble(start, end - 1):
            points.add(Point("address", hex(instruction["addr"])))
    return sorted(points, key=lambda point: point.text)
