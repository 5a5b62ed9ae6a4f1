"""What every benchmark needs: the tools, a folder, and programs to trace."""

import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


class WrongAnswer(Exception):
    """A tool that drops work would look fast, so this ends the benchmark."""


def ask_tool(name: str, *arguments: str) -> Path:
    return Path(subprocess.check_output(
        [CHECKOUT / "tools" / name, *arguments], text=True).strip())


@dataclass
class Stage:
    xprobe: str
    folder: Path
    runs: int
    minutes: float
    attach: str

    @cached_property
    def peers(self) -> Path:
        return ask_tool("software", "peers") / "usr"

    def peer(self, name: str) -> list[str]:
        """Debian 13's build, on Debian 13's libraries."""
        return [f"{self.peers}/lib64/ld-linux-x86-64.so.2", "--library-path",
                f"{self.peers}/lib/x86_64-linux-gnu",
                f"{self.peers}/bin/{name}"]

    @cached_property
    def kept(self) -> Path:
        """For what takes a minute to make."""
        folder = CHECKOUT / "build/bench"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def compile(self, name: str, owner: str, *flags: str) -> Path:
        """A uprobe belongs to a file, so each owner gets a copy."""
        output = self.folder / owner / name
        if not output.exists():
            output.parent.mkdir(exist_ok=True)
            subprocess.run(
                ["gcc", "-O2", "-g", "-D_GNU_SOURCE", "-iquote", CHECKOUT,
                 "-o", output, CHECKOUT / f"tools/bench-programs/{name}.c",
                 *flags], check=True)
        return output
