"""Inside gdb: runs the program, and reads the variables at chosen hits."""
import re
import shlex
import struct
from typing import Any

from against_gdb import gdb_ranges, gdb_scope
from against_gdb.gdb_api import gdb
from against_gdb.gdb_points import plain_name
from against_gdb.model import (ENVIRONMENT, Number, Site, Testimony,
                               Variable)

ARGUMENT_REGISTERS = ["rdi", "rsi", "rdx", "rcx", "r8", "r9"]


class Stop(gdb.Breakpoint):  # type: ignore[misc]
    def __init__(self, address: int, hits: list[int]) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.wanted = hits
        self.seen = 0
        self.sites: list[Site] = []

    def stop(self) -> bool:
        self.seen += 1
        return self.seen in self.wanted


def from_bits(bits: int | None, symbol: Any) -> Number | None:
    if bits is None:
        return None
    raw = struct.pack("<Q", bits)[:symbol.type.sizeof]
    return number_of(gdb.Value(raw, symbol.type), symbol)


def number_of(value: Any, symbol: Any) -> Number | None:
    if value.is_optimized_out:
        return None
    if gdb_scope.form_of(symbol) == "float":
        return float(value)
    if gdb_scope.form_of(symbol) == "pointer" and "synthetic" in (
            value.format_string(format="x")):
        return None
    return int(value)


def describe(frame: Any, symbol: Any, function: Any) -> str:
    """Where gdb says that the variable lives."""
    while frame is not None:
        own = frame.function()
        if (own and plain_name(own) == plain_name(function)
                and gdb.lookup_symbol(symbol.name, frame.block())[0]):
            frame.select()
            return str(gdb.execute(f"info address {symbol.name}",
                                   to_string=True))
        if frame.type() != gdb.INLINE_FRAME:
            break
        frame = frame.older()
    # gdb hides an inlined copy at its first instruction.
    text = gdb.execute("info scope *$pc", to_string=True)
    found = re.search(rf"Symbol {symbol.name} is (.*?), length \d", text,
                      re.DOTALL)
    return found[1] if found else ""


def passed(frame: Any, symbol: Any, block: Any) -> Number | None:
    """By the System V convention, for a function of integers and pointers."""
    parameters = [other for other in block if other.is_argument]
    if any(gdb_scope.form_of(other) in ("", "float") for other in parameters):
        return None
    index = [other.name for other in parameters].index(symbol.name)
    if index < len(ARGUMENT_REGISTERS):
        bits = gdb_ranges.register(frame, ARGUMENT_REGISTERS[index])
    else:
        slot = 1 + index - len(ARGUMENT_REGISTERS)
        bits = gdb_ranges.load(gdb_ranges.register(frame, "rsp") + 8 * slot, 8)
    return from_bits(bits, symbol)


class Witness:
    def __init__(self, bias: int) -> None:
        self.bias = bias
        self.descriptions: dict[tuple[Site, str], str] = {}

    def read(self, site: Site, kind: str, symbol: Any,
             block: Any) -> Variable:
        frame = gdb.newest_frame()
        try:
            # In an inlined frame, gdb 13 works out an entry value from the
            # function's own registers, where it should use the caller's.
            value = number_of(symbol.value(gdb_ranges.real_frame()), symbol)
        except gdb.error:
            value = None
        variable = Variable(symbol.name, kind, gdb_scope.form_of(symbol),
                            value, symbol.line)
        key = site, symbol.name
        if key not in self.descriptions:
            self.descriptions[key] = describe(frame, symbol, block.function)
        where = self.descriptions[key]
        pc = site.address + self.bias
        for start, end, text in gdb_ranges.ranges_in(where):
            variable.begins_here |= start == pc
            if end == pc:
                variable.earlier.append(from_bits(gdb_ranges.evaluate(
                    frame, self.bias, text, symbol.type.sizeof), symbol))
        if (kind == "parameter" and site.name.endswith("+0")
                and "Range" not in where and re.search("fbreg|base", where)):
            variable.is_early = True
            variable.passed = passed(frame, symbol, block)
        return variable

    def hear(self, site: Site, hit: int, testimony: Testimony) -> None:
        blocks = gdb_scope.blocks_of(site.point, site.address + self.bias)
        if not blocks:
            testimony.objection = "gdb has no single copy of the function here"
            return
        producer = blocks[-1].function.symtab.producer or ""
        testimony.has_views = producer.startswith("GNU")
        testimony.hits[hit] = {
            symbol.name: self.read(site, kind, symbol, blocks[-1])
            for kind, symbol in gdb_scope.variables_of(site.point, blocks)}


def start(arguments: list[str]) -> int:
    """Returns how far the program was moved when it was loaded."""
    wrapper = ["env", "-i", *(f"{k}={v}" for k, v in ENVIRONMENT.items())]
    for command in ("set breakpoint always-inserted on",
                    "set auto-solib-add off",
                    "set print frame-arguments none",
                    "set print frame-info location",
                    f"set exec-wrapper {shlex.join(wrapper)}"):
        gdb.execute(command)
    linked = int(gdb.parse_and_eval("&main"))
    gdb.execute(f"starti {shlex.join(arguments)} 2>/dev/null")
    return int(gdb.parse_and_eval("&main")) - linked


def main(arguments: list[str], sites: list[Site],
         hits: list[int]) -> dict[Site, Testimony]:
    witness = Witness(start(arguments))
    stops: dict[int, Stop] = {}
    for site in sites:
        address = site.address + witness.bias
        if address not in stops:
            stops[address] = Stop(address, hits)
        stops[address].sites.append(site)

    testimonies = {site: Testimony() for site in sites}
    while True:
        gdb.execute("continue", to_string=True)
        if not gdb.selected_inferior().pid:
            return testimonies
        stop = stops[gdb.newest_frame().pc()]
        for site in stop.sites:
            witness.hear(site, stop.seen, testimonies[site])
        if stop.seen == max(hits):
            stop.delete()
