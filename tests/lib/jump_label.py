#!/usr/bin/env python3
"""Prints FUNCTION+OFFSET of a jump label in the named function.

It reads the running x86-64 kernel.
"""

import struct
import sys

PT_LOAD = 1
ENTRY = struct.Struct("<iiq")


def read_kernel(address: int, size: int) -> bytes:
    with open("/proc/kcore", "rb", buffering=0) as core:
        headers, count = struct.unpack("<32xQ16xH", core.read(58))
        core.seek(headers)
        segments = struct.iter_unpack("<I4xQQ8xQ16x", core.read(56 * count))
        for kind, offset, start, length in segments:
            if kind == PT_LOAD and start <= address < start + length:
                core.seek(offset + address - start)
                return core.read(size)
    sys.exit(f"/proc/kcore has nothing at {address:#x}")


def main(function: str) -> None:
    with open("/proc/kallsyms", encoding="ascii") as lines:
        symbols = {words[2]: int(words[0], 16)
                   for words in map(str.split, lines)}
    start = symbols[function]
    end = min(address for address in symbols.values() if address > start)
    table = symbols["__start___jump_table"]
    entries = read_kernel(table, symbols["__stop___jump_table"] - table)
    for index, (distance, _, _) in enumerate(ENTRY.iter_unpack(entries)):
        code = table + index * ENTRY.size + distance
        if start <= code < end:
            print(f"{function}+{code - start}")
            return
    sys.exit(f"{function} has no jump label")


if __name__ == "__main__":
    main(sys.argv[1])
