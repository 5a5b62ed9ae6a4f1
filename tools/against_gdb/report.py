"""Prints what a comparison found."""
from collections import Counter

from against_gdb.comparison import Comparison
from against_gdb.verdict import AGREED, Finding, Verdict

KINDS = ("function", "line", "address")


def describe(finding: Finding) -> str:
    site, variable = finding.site, finding.variable
    return (f"{finding.verdict.name}: {site.point.text} at {site.name} "
            f"({site.address:#x}), hit {finding.hit}: {variable.name} is "
            f"{variable.value} in gdb, {finding.reading} in xprobe")


def count(findings: list[Finding], *verdicts: Verdict) -> int:
    return sum(finding.verdict in verdicts for finding in findings)


def share_read(findings: list[Finding]) -> float:
    """Of the values that gdb reads outside float registers, in percent."""
    theirs = [finding for finding in findings
              if finding.variable.value is not None and finding.verdict not in
              (Verdict.FLOAT_REGISTER, Verdict.UNDECLARED, Verdict.LATER_VIEW)]
    return 100 - 100 * count(theirs, Verdict.UNREAD) / max(len(theirs), 1)


def print_row(cells: list[object], label: str) -> None:
    print("".join(f"{cell!s:>9}" for cell in cells), "", label)


def print_table(findings: list[Finding]) -> None:
    columns = [[finding for finding in findings
                if finding.site.point.kind == kind] for kind in KINDS]
    columns.append(findings)
    print_row([*KINDS, "all"], "")
    print_row([len({finding.site for finding in column})
               for column in columns], "sites that were hit")
    print_row([len({(finding.site.point.function or
                     finding.site.name.split("+")[0], finding.variable.name)
                    for finding in column if finding.verdict in AGREED})
               for column in columns], "distinct variables that agree")
    for verdict in Verdict:
        print_row([count(column, verdict) for column in columns],
                  verdict.value)
    print_row([f"{share_read(column):.1f}%" for column in columns],
              "of gdb's values are read")


def print_report(comparison: Comparison, verbose: bool) -> None:
    findings = comparison.findings
    quiet = (*AGREED, Verdict.NEITHER)
    for finding in findings:
        if finding.verdict == Verdict.DIFFERS or (
                verbose and finding.verdict not in quiet):
            print(describe(finding))
    for site in comparison.miscounted:
        print(f"MISCOUNTED: {site.point.text} at {site.name}")
    for point, message in comparison.refusals.items() if verbose else []:
        print(f"REFUSED: {point.text}: {message.splitlines()[0]}")

    print_table(findings)
    unread = Counter(finding.reading for finding in findings
                     if finding.verdict == Verdict.UNREAD)
    for reason, number in unread.most_common():
        print(f"not read, {reason}: {number}")
    for reason, number in (+comparison.set_aside).items():
        print(f"sites set aside, {reason}: {number}")
    print(f"points that xprobe refuses: {len(comparison.refusals)}")
    print(f"{count(findings, *AGREED)} values agree, "
          f"{count(findings, Verdict.DIFFERS)} differ, "
          f"{len(comparison.miscounted)} sites are miscounted, "
          f"{share_read(findings):.1f}% are read")
