"""Explains each site that only one tool has, from the code and the DWARF."""

import posixpath

from .code import Code
from .comparison import UNEXPLAINED, Comparison, Difference
from .vmlinux import Row, Vmlinux


class SiteJudge:
    def __init__(self, vmlinux: Vmlinux,
                 comparisons: list[Comparison]) -> None:
        self._vmlinux = vmlinux
        self._entry_marks: dict[str, set[Row]] = {}
        addresses: set[int] = set()
        for each in comparisons:
            addresses |= each.only_perf | each.only_xprobe
            if any(self._is_in_part(site) for site in each.only_perf):
                addresses |= each.xprobe.sites.keys()
        self._code = Code(vmlinux, addresses)
        self._statements = vmlinux.statements_at(addresses | {
            after for address in addresses
            for after in self._code.steps_from(address)})

    def differences(self, each: Comparison) -> list[Difference]:
        return [
            Difference(each, subject, address, explain(each, address))
            for subject, addresses, explain in (
                ("sites of perf alone", each.only_perf, self._explain_perf),
                ("sites of xprobe alone", each.only_xprobe,
                 self._explain_xprobe))
            for address in sorted(addresses)
        ]

    def _is_in_part(self, address: int) -> bool:
        return ".part." in self._vmlinux.symbol_at(address).name

    def _is_boot_code(self, address: int) -> bool:
        return self._vmlinux.section_at(address) in (".init.text",
                                                     ".exit.text")

    def _continues_a_call(self, each: Comparison, address: int) -> bool:
        """The fragment is called, and only after one of xprobe's sites."""
        sites = set(each.xprobe.sites)
        callers = self._code.callers[self._vmlinux.symbol_at(address).address]
        return self._is_in_part(address) and bool(callers) and all(
            caller in sites or self._code.always_after(caller, sites)
            or self._is_boot_code(caller) for caller in callers)

    def _is_in_namesake(self, each: Comparison, address: int) -> bool:
        files = {frame.file for frame in self._vmlinux.frames(address)}
        return each.is_line and each.file not in files and any(
            posixpath.basename(file) == posixpath.basename(each.file)
            for file in files)

    def _sites_of_same_copy(self, each: Comparison, address: int) -> set[int]:
        """A site that serves another inlined call excuses nothing."""
        lines = {frame.line for frame in self._vmlinux.frames(address)}
        lines |= {row.line for row in self._statements[address]}
        return {site for site in each.xprobe.sites
                if site not in each.xprobe.calls
                or each.xprobe.calls[site] & lines}

    def _explain_perf(self, each: Comparison, address: int) -> str:
        code = self._code
        if self._is_boot_code(address):
            return "boot code, where the point has other sites"
        if not code.is_instruction(address):
            return "in the middle of an instruction"
        if self._is_in_namesake(each, address):
            return "in another file with the same base name"
        if address in code.jump_labels and code.always_after(
                address, each.only_xprobe):
            return "on a jump label, which the kernel refuses to probe"
        sites = self._sites_of_same_copy(each, address)
        if code.always_after(address, sites - each.shared):
            return "always after a site that only xprobe has"
        if code.always_after(address, sites):
            return "a second hit, always after a site that both have"
        if code.always_before(address, sites):
            return "always before a site of xprobe's"
        if self._continues_a_call(each, address):
            return "a .part fragment, which continues a call"
        return self._explain_across_copies(each, address, sites)

    def _explain_across_copies(self, each: Comparison, address: int,
                               own_sites: set[int]) -> str:
        code = self._code
        sites = set(each.xprobe.sites)
        steps = code.successors(address)
        if len(steps) == 1 and steps[0] in sites:
            return "a jump to the site of a copy that this one was merged with"
        is_marked = self._is_marked(each, address)
        if code.always_after(address, sites):
            if any(code.can_reach(site, {address}) for site in own_sites):
                return "code that merged copies share, after their sites"
            if not is_marked and not self._is_within(each, address):
                return "past the end of a copy, always after a site"
        if not is_marked and any(
                code.can_reach(address, {site}) for site in own_sites
                if ".cold" not in self._vmlinux.symbol_at(site).name):
            return "an instruction hoisted above the statement's branch"
        return UNEXPLAINED

    def _marks(self, each: Comparison) -> set[Row]:
        """gcc starts each copy of a function with a row for its name's line.
        """
        if each.is_line:
            return {Row(posixpath.basename(each.file), each.line)}
        if each.point not in self._entry_marks:
            self._entry_marks[each.point] = {
                Row(posixpath.basename(frame.file), frame.declared_on)
                for site in each.xprobe.sites
                for frame in self._vmlinux.frames(site)
                if frame.function == each.point}
        return self._entry_marks[each.point]

    def _is_marked(self, each: Comparison, address: int) -> bool:
        return not self._marks(each).isdisjoint(self._statements[address])

    def _is_within(self, each: Comparison, address: int) -> bool:
        return any(
            each.point in (frame.function, f"{frame.file}:{frame.line}")
            for frame in self._vmlinux.frames(address))

    def _opens_function(self, each: Comparison, address: int) -> bool:
        """A function starts here, and the line lies between its name and its
        first statement."""
        if not each.is_line:
            return False
        lines = [row.line for row in self._statements[address]
                 if row.base_name == posixpath.basename(each.file)]
        if self._vmlinux.symbol_at(address).address == address:
            outermost = self._vmlinux.frames(address)[-1]
            if (outermost.file == each.file and
                    outermost.declared_on <= each.line <= outermost.line):
                return True
        return any(name < each.line < statement
                   for name, statement in zip(lines, lines[1:]))

    def _belongs(self, each: Comparison, address: int) -> bool:
        return (address in each.perf.sites or self._is_marked(each, address)
                or self._is_within(each, address)
                or self._opens_function(each, address))

    def _explain_xprobe(self, each: Comparison, address: int) -> str:
        code = self._code
        if not code.is_instruction(address):
            return UNEXPLAINED
        ahead = [after for after in code.steps_from(address)
                 if self._belongs(each, after)]
        if address in code.dead_ends and self._is_within(
                each, code.dead_ends[address]):
            return "a BUG() or panic just before the code, with no way on"
        if code.jump_labels.intersection(ahead):
            return "the instruction before a jump label"
        if self._is_marked(each, address):
            return "a start that the line table marks"
        if self._is_within(each, address):
            return "the first instruction of a stretch without a mark"
        if self._opens_function(each, address):
            return "a function's entry, for its name's or opening line"
        if self._is_in_namesake(each, address) and any(
                frame.file.endswith(f"/{each.file}")
                and frame.line == each.line
                for frame in self._vmlinux.frames(address)):
            return "in another file whose path ends in the same way"
        if ahead:
            return "the instruction just before the start"
        return UNEXPLAINED
