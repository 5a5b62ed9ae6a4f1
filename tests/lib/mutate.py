#!/usr/bin/env python3
"""Runs COMMAND on damaged copies of an ELF file, whose path it appends.

COMMAND must succeed, or fail with status 1 and a message. A copy that makes
it do anything else is kept in the working directory.
"""

import argparse
import random
import struct
import subprocess
import sys
from pathlib import Path


def regions(data):
    """The headers, and each section but the code, as (offset, size)."""
    segments, sections = struct.unpack_from("<QQ", data, 0x20)
    segment_count, _, section_count = struct.unpack_from("<HHH", data, 0x38)
    found = [(0, 64), (segments, 56 * segment_count),
             (sections, 64 * section_count)]
    for index in range(section_count):
        kind, flags, _, offset, size = struct.unpack_from(
            "<IQQQQ", data, sections + 64 * index + 4)
        is_loaded, is_code, has_bytes = flags & 2, flags & 4, kind != 8
        if has_bytes and not is_code:
            found += [(offset, size)] * (1 if is_loaded else 5)
    return [region for region in found if region[1]]


def mutate(data, chance):
    copy = bytearray(data)
    offset, size = chance.choice(regions(data))
    for _ in range(chance.choice([1, 1, 2, 8])):
        start = chance.randrange(size)
        length = min(chance.choice([1, 1, 1, 4, 32]), size - start)
        copy[offset + start:offset + start + length] = chance.choice(
            [chance.randbytes(length), b"\0" * length, b"\xff" * length])
    return copy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("file", type=Path)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    data = options.file.read_bytes()
    statuses = set()
    for seed in range(options.seed, options.seed + options.rounds):
        path = Path(f"mutant-{seed}")
        path.write_bytes(mutate(data, random.Random(seed)))
        result = subprocess.run(["timeout", "30", *options.command, path],
                                capture_output=True, errors="replace")
        status = result.returncode
        if status not in (0, 1) or "Sanitizer" in result.stderr or \
                "runtime error" in result.stderr or \
                "xprobe: crashed" in result.stderr or \
                (status == 1 and "xprobe: " not in result.stderr):
            print(f"{path}: status {status}\n{result.stderr[:1500]}")
            status = "bad"
        else:
            path.unlink()
        statuses.add(status)
    # Without both outcomes, the command or the damage was of no use.
    return 0 if statuses == {0, 1} else 1


if __name__ == "__main__":
    sys.exit(main())
