"""The kernel's control flow, from llvm-objdump and the kernel's own tables."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator

from .vmlinux import Vmlinux, output_of

INSTRUCTION = re.compile(
    # llvm-objdump gives a prefix a line of its own.
    r"^([0-9a-f]{16}):\s+(?:(?:lock|cs|ds)\s*\n\w+:\s+)?"
    r"(\S+)(?:[ \t]+0x([0-9a-f]{16}))?", re.MULTILINE)
NO_NEXT = ("jmp", "ret", "int3", "iret", "sysret")
# From the kernel's declarations. A call to one of these ends a path.
NO_RETURN = ("__stack_chk_fail", "fortify_panic", "panic", "do_exit",
             "make_task_dead", "usercopy_abort")


def whole_name(symbol: str) -> str:
    """A .cold piece is part of its function's flow."""
    return re.sub(r"\.cold(\.\d+)?$", "", symbol)


class Code:
    """Holds the functions around `addresses`. Calls are stepped over."""

    def __init__(self, vmlinux: Vmlinux, addresses: set[int]) -> None:
        self._vmlinux = vmlinux
        self._next: dict[int, list[int]] = {}
        self._previous: dict[int, list[int]] = defaultdict(list)
        # From a BUG() or a call that does not return, to what lies after it.
        self.dead_ends: dict[int, int] = {}
        self.callers: dict[int, list[int]] = defaultdict(list)
        names = {self.function_at(address) for address in addresses}
        starts = {vmlinux.symbol_at(address).address for address in addresses}
        # llvm-objdump knows code by only one of its aliases.
        names |= {symbol.name for symbol in vmlinux.symbols
                  if symbol.address in starts}
        names |= {name for name in vmlinux.by_name
                  if whole_name(name) in names}
        self._bugs = self._read_bugs()
        self._disassemble(*(f"--disassemble-symbols={name}"
                            for name in sorted(names)))
        # The tests behind static_cpu_has(), which jump straight back.
        self._disassemble("--section=.altinstr_aux")
        labels = list(self._patched_jumps("__jump_table", 16))
        self.jump_labels = {source for source, _ in labels}
        for source, target in labels + list(
                self._patched_jumps("__ex_table", 12)):
            if source in self._next:
                self._next[source].append(target)
        for source, targets in self._next.items():
            for target in targets:
                self._previous[target].append(source)

    def function_at(self, address: int) -> str:
        return whole_name(self._vmlinux.symbol_at(address).name)

    def _starts_function(self, address: int) -> bool:
        symbol = self._vmlinux.symbol_at(address)
        return (symbol.address == address
                and whole_name(symbol.name) == symbol.name)

    def _disassemble(self, *selection: str) -> None:
        text = output_of("llvm-objdump", "-d", "--no-show-raw-insn",
                         *selection, self._vmlinux.path)
        found = INSTRUCTION.findall(text)
        for (here, name, operand), after in zip(found, found[1:] + [None]):
            address = int(here, 16)
            targets = self._next[address] = []
            ends = name.startswith(NO_NEXT) or address in self._bugs
            if operand and name.startswith(("j", "call")):
                target = int(operand, 16)
                if self._starts_function(target):
                    self.callers[target].append(address)
                    ends |= self.function_at(target) in NO_RETURN
                elif name.startswith("j"):
                    targets.append(target)
            if after and ends and not name.startswith(NO_NEXT):
                self.dead_ends[address] = int(after[0], 16)
            if after and not ends:
                following = int(after[0], 16)
                if self._vmlinux.symbol_at(following).address != following:
                    targets.append(following)

    def _read_bugs(self) -> set[int]:
        """Code goes on after the ud2 of a WARN(), but not of a BUG()."""
        start, data = self._vmlinux.table("__bug_table")
        entries = enumerate(struct.iter_unpack("<iiHH", data))
        return {start + 12 * index + offset
                for index, (offset, _, _, flags) in entries if not flags & 1}

    def _patched_jumps(self, section: str,
                       entry_size: int) -> Iterator[tuple[int, int]]:
        """Each entry starts with two 32-bit offsets from where they are."""
        start, data = self._vmlinux.table(section)
        for at in range(0, len(data), entry_size):
            source, target = struct.unpack_from("<ii", data, at)
            yield start + at + source, start + at + 4 + target

    def is_instruction(self, address: int) -> bool:
        return address in self._next

    def successors(self, address: int) -> list[int]:
        return self._next.get(address, [])

    def steps_from(self, address: int) -> list[int]:
        """The successors, and what follows any jump labels among them."""
        steps = list(self.successors(address))
        for step in steps:
            if step in self.jump_labels:
                steps += set(self.successors(step)).difference(steps)
        return steps

    def can_reach(self, address: int, others: set[int]) -> bool:
        seen = {address}
        waiting = [address]
        while waiting:
            fresh = set(self.successors(waiting.pop())) - seen
            seen |= fresh
            waiting += fresh
        return bool(seen & others)

    def always_after(self, address: int, others: set[int]) -> bool:
        """Every way from the function's entry passes one of `others`."""
        return self._all_paths_meet(address, others, self._previous)

    def always_before(self, address: int, others: set[int]) -> bool:
        """Every way out of the function passes one of `others`."""
        return self._all_paths_meet(address, others, self._next)

    @staticmethod
    def _all_paths_meet(start: int, others: set[int],
                        edges: dict[int, list[int]]) -> bool:
        seen = {start}
        waiting = [start]
        while waiting:
            neighbours = edges.get(waiting.pop())
            if not neighbours:
                return False
            fresh = set(neighbours) - seen
            seen |= fresh
            waiting += fresh - others
        return bool(seen & others)
