"""How many of a file's functions get a probe that the kernel emulates."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from .stage import Stage, WrongAnswer
from .table import Table

# By the encodings: a push of a register, a call, a jump, or a nop.
EMULATED = re.compile(
    rb"\x41?[\x50-\x57]|[\xe8\xe9\xeb\x90\x70-\x7f]|\x0f[\x80-\x8f]")


def report_share(stage: Stage, file: Path, probe: str) -> None:
    code = file.read_bytes()
    listing = subprocess.run(
        [stage.xprobe, "-n", "--format=json", "--no-inlines", "-x", file,
         "-p", probe], capture_output=True, check=True).stdout
    sites = {site["file_offset"]: site.get("attach_offset", 0)
             for site in map(json.loads, listing.splitlines())
             if site["offset"] == 0}
    kinds: Counter[str] = Counter()
    for entry, distance in sites.items():
        is_cheap = EMULATED.match(code, entry + distance)
        if distance and not is_cheap:
            raise WrongAnswer(f"xprobe moves {entry:#x} in {file} in vain")
        kinds["moved" if distance else "cheap" if is_cheap else "dear"] += 1
    cheap, moved = (kinds[kind] / len(sites) for kind in ("cheap", "moved"))
    print(f"'{probe}' in {file.name}: of {len(sites):,} functions, "
          f"{cheap:.1%} are cheap at the entry, and {moved:.1%} more by the "
          "move")


def share(stage: Stage, _: Table) -> None:
    for question in "-print-file-name=libc.so.6", "-print-prog-name=cc1":
        file = subprocess.check_output(["gcc", question], text=True).strip()
        for probe in "*", "* $arg1 $arg2 $arg3":
            report_share(stage, Path(file), probe)
