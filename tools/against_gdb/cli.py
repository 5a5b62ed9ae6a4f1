"""The command line of tools/compare-gdb."""
import argparse
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from against_gdb import debugger, report
from against_gdb.comparison import Comparison
from against_gdb.model import Failure, Point
from against_gdb.tracer import Tracer
from against_gdb.verdict import Verdict

# gdb's time at a stop grows with the number of its breakpoints.
BATCH = 400


def hit_numbers(text: str) -> list[int]:
    numbers = [int(word) for word in text.split(",")]
    if min(numbers) < 1:
        raise ValueError(text)
    return numbers


def parse_options() -> argparse.Namespace:
    checkout = Path(__file__).resolve().parents[2]
    parser = argparse.ArgumentParser(
        prog="tools/compare-gdb", allow_abbrev=False,
        description="Runs a deterministic C program under gdb and under "
        "xprobe, and compares its scalar variables. Needs root.",
        epilog="Exits with 1 if a value or a count differs, and with 2 if it "
        "could not compare.")
    for kind in report.KINDS:
        plural = f"{kind}es" if kind.endswith("s") else f"{kind}s"
        parser.add_argument(f"--{plural}", dest=kind, type=int, default=200,
                            metavar="N", help=f"sample N {plural} (200)")
    parser.add_argument("--seed", type=int, default=1, help="of the sample")
    parser.add_argument("--hits", type=hit_numbers, default=[1, 2, 5],
                        metavar="N,...", help="of each site (1,2,5)")
    parser.add_argument("--xprobe", type=Path, metavar="FILE",
                        default=checkout / "build/xprobe")
    parser.add_argument("-v", "--verbose", action="store_true",
                        help="list every value that is not agreed on")
    parser.add_argument("program", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser.parse_args()


def sample(points: list[Point], options: argparse.Namespace) -> list[Point]:
    chance = random.Random(options.seed)
    chosen = []
    for kind in report.KINDS:
        own = [point for point in points if point.kind == kind]
        chosen += chance.sample(own, min(len(own), getattr(options, kind)))
    return chosen


def compare(options: argparse.Namespace, scratch: Path) -> Comparison:
    # Nobody else runs this copy, or has probes in it.
    program = Path(shutil.copy(options.program, scratch / "program"))
    comparison = Comparison(Tracer(options.xprobe, program),
                            options.arguments, options.hits)
    points = sample(debugger.ask(program, "gdb_points"), options)
    for start in range(0, len(points), BATCH):
        comparison.add(points[start:start + BATCH])
    if not comparison.findings:
        raise Failure("no variable was compared; the program needs DWARF, "
                      "and must run some of the sampled points")
    return comparison


def main() -> int:
    options = parse_options()
    try:
        if os.geteuid() != 0:
            raise Failure("tracing needs root; run it with sudo")
        with tempfile.TemporaryDirectory() as scratch:
            comparison = compare(options, Path(scratch))
    except (Failure, OSError) as failure:
        print(f"tools/compare-gdb: {failure}", file=sys.stderr)
        return 2
    report.print_report(comparison, options.verbose)
    return int(bool(comparison.miscounted or
                    report.count(comparison.findings, Verdict.DIFFERS)))
