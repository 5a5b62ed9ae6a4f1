"""Runs perf probe, which is slow, once for each question."""

import hashlib
import json
import subprocess
from pathlib import Path

from .vmlinux import Vmlinux, output_of


class PerfCache:
    def __init__(self, vmlinux: Vmlinux, folder: Path) -> None:
        version = output_of("perf", "--version").split()[-1]
        self._vmlinux = vmlinux.path
        self._folder = folder / f"{vmlinux.build_id()}-perf-{version}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def ask(self, *arguments: str) -> str:
        """What perf prints; nothing if it fails."""
        key = hashlib.sha256(json.dumps(arguments).encode()).hexdigest()
        path = self._folder / key
        if not path.exists():
            result = subprocess.run(
                ["perf", "probe", "-k", self._vmlinux,
                 "--max-probes", "100000", *arguments],
                capture_output=True, text=True)
            unfinished = path.with_suffix(".new")
            unfinished.write_text("" if result.returncode else result.stdout)
            unfinished.replace(path)
        return path.read_text()
