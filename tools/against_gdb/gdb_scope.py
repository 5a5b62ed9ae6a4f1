"""Inside gdb: finds the variables that a probe's point can name."""
import itertools
from typing import Any

from against_gdb.gdb_api import gdb
from against_gdb.gdb_points import plain_name
from against_gdb.model import Point

MOST_FILE_STATICS = 3


def form_of(symbol: Any) -> str:
    """Empty for what is no scalar of up to 64 bits."""
    plain = symbol.type.strip_typedefs()
    forms = {gdb.TYPE_CODE_INT: "integer", gdb.TYPE_CODE_CHAR: "integer",
             gdb.TYPE_CODE_BOOL: "integer", gdb.TYPE_CODE_ENUM: "enum",
             gdb.TYPE_CODE_PTR: "pointer", gdb.TYPE_CODE_FLT: "float"}
    return forms.get(plain.code, "") if plain.sizeof <= 8 else ""


def levels_at(address: int) -> list[list[Any]]:
    """The blocks around `address`, in one list for each function."""
    levels: list[list[Any]] = [[]]
    block = gdb.block_for_pc(address)
    while block is not None and not block.is_static:
        levels[-1].append(block)
        if block.function is not None:
            levels.append([])
        block = block.superblock
    return levels[:-1]


def blocks_of(point: Point, address: int) -> list[Any]:
    """Empty unless gdb has exactly one copy of the point's function here."""
    levels = levels_at(address)
    if point.kind == "address":
        return levels[0] if levels else []
    own = [level for level in levels
           if plain_name(level[-1].function) == point.function]
    if len(own) != 1:
        return []
    return own[0] if point.kind == "line" else own[0][-1:]


def variables_of(point: Point, blocks: list[Any]) -> list[tuple[str, Any]]:
    """Each with its kind. An inner one hides an outer one."""
    seen: dict[str, tuple[str, Any]] = {}
    for symbol in itertools.chain(*blocks):
        if symbol.is_argument:
            seen.setdefault(symbol.name, ("parameter", symbol))
        elif symbol.is_variable and point.kind != "function":
            is_static = symbol.addr_class == gdb.SYMBOL_LOC_STATIC
            seen.setdefault(symbol.name,
                            ("static" if is_static else "local", symbol))
        elif symbol.addr_class == gdb.SYMBOL_LOC_CONST and (
                form_of(symbol) != "enum" and point.kind != "function"):
            seen.setdefault(symbol.name, ("local", symbol))
    home = blocks[-1].function.symtab.filename
    statics = sorted(
        (symbol for symbol in itertools.chain(blocks[0].static_block,
                                              blocks[0].global_block)
         if symbol.addr_class == gdb.SYMBOL_LOC_STATIC and form_of(symbol)
         and symbol.symtab.filename == home),
        key=lambda symbol: str(symbol.name))
    if statics and point.kind == "function":
        first = blocks[0].start % len(statics)
        for symbol in (statics * 2)[first:first + MOST_FILE_STATICS]:
            visible = gdb.lookup_symbol(symbol.name, blocks[0])[0]
            if visible.line == symbol.line:
                seen.setdefault(symbol.name, ("static", symbol))
    return [entry for entry in seen.values() if form_of(entry[1])]
