"""Inside gdb: evaluates the entries of a location list that gdb passes over.

gdb knows no location views, so of the entries that meet at one address it uses
only the last. It does print them all, which is enough to work out most.
"""
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from against_gdb.gdb_api import gdb

MASK = 2**64 - 1


def signed(number: int) -> int:
    return (number ^ 2**63) - 2**63


BINARY: dict[str, Callable[[int, int], int]] = {
    "plus": operator.add, "minus": operator.sub, "mul": operator.mul,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "eq": operator.eq, "ne": operator.ne, "shr": operator.rshift,
    "shl": lambda a, b: a << min(b, 64),
    "shra": lambda a, b: signed(a) >> b,
    "lt": lambda a, b: signed(a) < signed(b),
    "gt": lambda a, b: signed(a) > signed(b),
}


def ranges_in(description: str) -> Iterator[tuple[int, int, str]]:
    pattern = r"Range (0x\w+)-(0x\w+): (.*?)(?=Range 0x|Base address|\Z)"
    for start, end, text in re.findall(pattern, description, re.DOTALL):
        yield int(start, 16), int(end, 16), text.strip(" \n.")


def register(frame: Any, name: str) -> int:
    return int(frame.read_register(name)) & MASK


def load(address: int, size: int) -> int:
    memory = gdb.selected_inferior().read_memory(address, size)
    return int.from_bytes(memory, "little")


def real_frame() -> Any:
    frame = gdb.newest_frame()
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    return frame


def frame_address() -> int:
    real_frame().select()
    text = gdb.execute("info frame", to_string=True)
    return int(re.findall(r"frame at (0x\w+)", text)[0], 16)


def run(frame: Any, bias: int, text: str, size: int) -> int:
    stack: list[int] = []
    for name, rest in re.findall(r"DW_OP_(\w+) ?(.*)", text):
        words = rest.split()
        if name == "stack_value" and "piece" not in text:
            return stack.pop()
        if name in BINARY:
            right = stack.pop()
            result = int(BINARY[name](stack.pop(), right))
        elif name.startswith("lit"):
            result = int(name[3:])
        elif re.fullmatch(r"const\d?[us]", name):
            result = int(words[0])
        elif name.startswith("breg"):
            result = register(frame, words[1].strip("[$]")) + int(words[0])
        elif name == "plus_uconst":
            result = stack.pop() + int(words[0])
        elif name in ("neg", "not"):
            result = -stack.pop() - (name == "not")
        elif name in ("deref", "deref_size"):
            result = load(stack.pop(), int(words[0]) if words else 8)
        elif name == "fbreg":
            result = frame_address() + int(words[0])
        elif name == "addr":
            result = bias + int(words[0], 16)
        else:
            raise ValueError(name)
        stack.append(result & MASK)
    return load(stack.pop(), size)


def evaluate(frame: Any, bias: int, text: str, size: int) -> int | None:
    """The bits that one entry gives; None if it is beyond this module."""
    try:
        if found := re.fullmatch(r"a variable in \$(r\w+)", text):
            return register(frame, found[1])
        if found := re.fullmatch(r"the constant (-?\d+)", text):
            return int(found[1]) & MASK
        if found := re.fullmatch(
                r"a variable at offset (-?\d+) from base reg \$(\w+)", text):
            return load(register(frame, found[2]) + int(found[1]), size)
        return run(frame, bias, text, size)
    except (ValueError, IndexError, gdb.error):
        return None
