"""A vmlinux as binutils and LLVM see it: neither perf nor xprobe is asked."""

import bisect
import json
import posixpath
import subprocess
from collections import defaultdict
from dataclasses import dataclass


def output_of(*command: str) -> str:
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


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


class Vmlinux:
    def __init__(self, path: str) -> None:
        self.path = path
        self.symbols = sorted(self._read_symbols())
        self._starts = [symbol.address for symbol in self.symbols]
        self.by_name: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in self.symbols:
            self.by_name[symbol.name].append(symbol)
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
            if kind in "tTW" and numbers:
                size = int(numbers[1], 16) if len(numbers) > 1 else 0
                symbols.append(Symbol(int(numbers[0], 16), size, name))
        return symbols

    def build_id(self) -> str:
        notes = output_of("readelf", "--notes", self.path)
        return notes.split("Build ID:")[1].split()[0]

    def symbol_at(self, address: int) -> Symbol:
        return self.symbols[bisect.bisect_right(self._starts, address) - 1]

    def source_name(self, path: str) -> str:
        """The path from the top of the kernel's tree."""
        return posixpath.normpath(path).removeprefix(self._root)

    def frames(self, address: int) -> list[Frame]:
        """Innermost first."""
        assert self._symbolizer.stdin and self._symbolizer.stdout
        print(hex(address), file=self._symbolizer.stdin, flush=True)
        answer = json.loads(self._symbolizer.stdout.readline())
        return [
            Frame(frame["FunctionName"], self.source_name(frame["FileName"]),
                  frame["Line"])
            for frame in answer["Symbol"]
        ]
