"""A vmlinux as binutils and LLVM see it: neither perf nor xprobe is asked."""

import bisect
import json
import posixpath
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from typing import Any


def output_of(*command: str) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


@dataclass(frozen=True, order=True)
class Symbol:
    address: int
    size: int
    name: str


@dataclass(frozen=True)
class Frame:
    """One level of the inlined calls that an instruction belongs to."""

    function: str
    file: str
    line: int
    declared_on: int


@dataclass(frozen=True)
class Section:
    address: int
    offset: int
    size: int


@dataclass(frozen=True)
class Row:
    """A row of the line table that starts a statement."""

    base_name: str
    line: int


class Vmlinux:
    def __init__(self, path: str) -> None:
        self.path = path
        self._labels: dict[str, int] = {}
        self.symbols = sorted(self._read_symbols())
        self._starts = [symbol.address for symbol in self.symbols]
        self.by_name: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in self.symbols:
            self.by_name[symbol.name].append(symbol)
        self._sections = self._read_sections()
        self._symbolizer = subprocess.Popen(
            ["llvm-symbolizer", f"--obj={path}", "--functions=short",
             "--output-style=JSON"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._root = ""
        main = self.frames(self.by_name["start_kernel"][0].address)[-1].file
        self._root = main.removesuffix("init/main.c")

    def close(self) -> None:
        self._symbolizer.communicate()

    def _read_symbols(self) -> list[Symbol]:
        symbols = []
        for line in output_of("nm", "-S", self.path).splitlines():
            *numbers, kind, name = line.split()
            if name.startswith(("__start___", "__stop___")):
                self._labels[name] = int(numbers[0], 16)
            elif kind in "tTW" and numbers:
                size = int(numbers[1], 16) if len(numbers) > 1 else 0
                symbols.append(Symbol(int(numbers[0], 16), size, name))
        return symbols

    def _read_sections(self) -> dict[str, Section]:
        headers = re.findall(r"\] (\S+) +PROGBITS +(\w+) (\w+) (\w+)",
                             output_of("readelf", "-SW", self.path))
        return {name: Section(*(int(number, 16) for number in numbers))
                for name, *numbers in headers}

    def section_at(self, address: int) -> str:
        return next(name for name, section in self._sections.items()
                    if 0 <= address - section.address < section.size)

    def table(self, section_name: str) -> tuple[int, bytes]:
        """The address and the contents of a section or, for the jump
        table, of the part of .rodata between its two symbols."""
        if section_name in self._sections:
            section = self._sections[section_name]
            start, end = section.address, section.address + section.size
        else:
            start = self._labels[f"__start_{section_name}"]
            end = self._labels[f"__stop_{section_name}"]
            section = self._sections[self.section_at(start)]
        with open(self.path, "rb") as file:
            file.seek(section.offset + start - section.address)
            return start, file.read(end - start)

    def statements_at(self, addresses: set[int]) -> dict[int, list[Row]]:
        rows = defaultdict(list)
        with subprocess.Popen(
                ["readelf", "-W", "--debug-dump=decodedline", self.path],
                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                text=True) as readelf:
            for text in readelf.stdout or ():
                if not text.endswith(" x\n"):
                    continue
                file, line, address, *_ = text.split()
                if line.isdigit() and int(address, 16) in addresses:
                    rows[int(address, 16)].append(
                        Row(posixpath.basename(file), int(line)))
        return rows

    def build_id(self) -> str:
        notes = output_of("readelf", "--notes", self.path)
        return notes.split("Build ID:")[1].split()[0]

    def symbol_at(self, address: int) -> Symbol:
        return self.symbols[bisect.bisect_right(self._starts, address) - 1]

    def source_name(self, path: str) -> str:
        """The path from the top of the kernel's tree."""
        return posixpath.normpath(path).removeprefix(self._root)

    def _ask(self, question: str) -> Any:
        assert self._symbolizer.stdin and self._symbolizer.stdout
        print(question, file=self._symbolizer.stdin, flush=True)
        return json.loads(self._symbolizer.stdout.readline())

    def frames(self, address: int) -> list[Frame]:
        """Innermost first."""
        return [
            Frame(frame["FunctionName"], self.source_name(frame["FileName"]),
                  frame["Line"], frame["StartLine"])
            for frame in self._ask(hex(address))["Symbol"]
        ]

    def variable_owners(self, address: int, name: str) -> set[str]:
        """The functions, inlined ones too, that have a variable of this name
        in the function around `address`."""
        return {variable["FunctionName"]
                for variable in self._ask(f"FRAME {address:#x}")["Frame"]
                if variable["Name"] == name}
