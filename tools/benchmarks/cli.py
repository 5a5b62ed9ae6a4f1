"""Measures xprobe beside bpftrace, perf and the floor, which is an empty BPF
program on the same instruction. The exit status is 1 if a target is missed,
and 2 if a tool's answer is wrong. It needs root and x86-64."""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable

from . import consumer, globs, hits, kernel, launch, share
from .cases import CASES
from .stage import CHECKOUT, Stage, WrongAnswer
from .table import Table

ROWS: dict[str, Callable[[Stage, Table], None]] = {
    **{name: partial(hits.compare_hits, case) for name, case in CASES.items()},
    "flood": hits.flood,
    "launch": launch.launch,
    "functions": partial(kernel.compare_answers, kernel.FUNCTIONS),
    "lines": partial(kernel.compare_answers, kernel.LOOKS),
    "globs": globs.globs,
    "format": consumer.formatting,
    "share": share.share,
    "idle": consumer.idle,
    "steady": consumer.steady,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", default=list(ROWS),
                        help=f"{', '.join(ROWS)}; default: all")
    parser.add_argument("--runs", type=int, default=5,
                        help="how often each tool is started afresh")
    parser.add_argument("--minutes", type=float, default=10,
                        help="how long the row 'steady' streams")
    parser.add_argument("--attach", choices=["multi", "perf"], default="multi",
                        help="perf is for kernels without uprobe_multi")
    parser.add_argument("--xprobe", default=str(CHECKOUT / "build/xprobe"))
    options = parser.parse_args()
    for row in set(options.rows) - set(ROWS):
        parser.error(f"no row is called '{row}'")
    if options.runs < 1 or not options.minutes > 0:
        parser.error("--runs and --minutes must be above 0")
    return options


def main() -> int:
    options = parse_options()
    table = Table()
    try:
        with tempfile.TemporaryDirectory(prefix="xprobe-bench-") as folder:
            stage = Stage(options.xprobe, Path(folder), options.runs,
                          options.minutes, options.attach)
            for row in options.rows:
                ROWS[row](stage, table)
                sys.stdout.flush()
    except (OSError, subprocess.CalledProcessError, WrongAnswer) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    print(f"targets missed: {table.missed}")
    return 1 if table.missed else 0
