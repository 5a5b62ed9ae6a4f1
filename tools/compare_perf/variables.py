"""Says why xprobe does not list a variable that perf lists at the same site.
"""

from .answers import ask_why_unread
from .comparison import Comparison, Difference
from .vmlinux import Vmlinux


def _probed_functions(vmlinux: Vmlinux, each: Comparison,
                      address: int) -> set[str]:
    if not each.is_line:
        return {each.point}
    return {frame.function for frame in vmlinux.frames(address)
            if frame.file == each.file and frame.declared_on <= each.line}


def variable_differences(xprobe: str, vmlinux: Vmlinux,
                         each: Comparison) -> list[Difference]:
    unread = [(address, name) for address in sorted(each.shared)
              for name in sorted(each.perf.sites[address]
                                 - each.xprobe.sites[address])]
    if not unread:
        return []
    reasons = ask_why_unread(xprobe, vmlinux, each.point,
                             {name for _, name in unread})
    differences = []
    for address, name in unread:
        if (address, name) in reasons:
            kind = f"in scope, but {reasons[address, name]}"
        elif vmlinux.variable_owners(address, name).isdisjoint(
                _probed_functions(vmlinux, each, address)):
            kind = "another function's: an inlined callee's or a caller's"
        else:
            kind = "a local that is not declared yet, or in another block"
        differences.append(
            Difference(each, "variables of perf alone", address, kind, name))
    return differences
