"""Prints the counts, and what went wrong."""

from collections import Counter
from collections.abc import Callable

from .comparison import UNEXPLAINED, Comparison, Difference
from .vmlinux import Vmlinux

Count = Callable[[Comparison], int]


def _shared_variables(count: Callable[[set[str], set[str]], int]) -> Count:
    """Leaves out the points where perf's -V fails."""
    return lambda each: sum(
        count(each.perf.sites[address], each.xprobe.sites[address])
        for address in each.shared if not each.perf.complaint)


ROWS: list[tuple[str, Count]] = [
    ("points", lambda each: 1),
    ("resolved by perf", lambda each: bool(each.perf.sites)),
    ("resolved by xprobe", lambda each: bool(each.xprobe.sites)),
    ("resolved by perf alone",
     lambda each: bool(each.perf.sites and not each.xprobe.sites)),
    ("sites of perf", lambda each: len(each.perf.sites)),
    ("sites of xprobe", lambda each: len(each.xprobe.sites)),
    ("sites of both", lambda each: len(each.shared)),
    ("variables there for perf",
     _shared_variables(lambda perf, xprobe: len(perf))),
    ("variables there for xprobe",
     _shared_variables(lambda perf, xprobe: len(xprobe))),
    ("variables there for perf alone",
     _shared_variables(lambda perf, xprobe: len(perf - xprobe))),
    ("variables there for xprobe alone",
     _shared_variables(lambda perf, xprobe: len(xprobe - perf))),
]


def _print_row(label: str, functions: object, lines: object) -> None:
    print(f"{label:<66}{functions:>10}{lines:>8}")


def print_counts(comparisons: list[Comparison],
                 differences: list[Difference]) -> None:
    _print_row("", "functions", "lines")
    for label, count in ROWS:
        _print_row(label, *(
            sum(count(each) for each in comparisons if each.is_line == is_line)
            for is_line in (False, True)))
    kinds = Counter((each.subject, each.kind, each.comparison.is_line)
                    for each in differences)
    heading = None
    for subject, kind in sorted({key[:2] for key in kinds}):
        if subject != heading:
            print(f"\n{subject}")
        heading = subject
        _print_row(f"  {kind}", kinds[subject, kind, False],
                   kinds[subject, kind, True])


def print_details(vmlinux: Vmlinux, differences: list[Difference]) -> None:
    for each in differences:
        symbol = vmlinux.symbol_at(each.address)
        print(each.comparison.point, each.subject, each.kind,
              f"{symbol.name}+{each.address - symbol.address}",
              each.variable, sep="\t")


def print_failures(vmlinux: Vmlinux, comparisons: list[Comparison],
                   differences: list[Difference]) -> bool:
    """Returns whether there are any."""
    missed = [each for each in comparisons
              if each.perf.sites and not each.xprobe.sites]
    for each in missed:
        print(f"{each.point}\tonly perf resolves it\t{each.xprobe.complaint}")
    unexplained = [each for each in differences if each.kind == UNEXPLAINED]
    print_details(vmlinux, unexplained)
    return bool(missed or unexplained)
