"""What each tool says about a point: its sites, and the variables there."""

import json
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from typing import Any

from .perf_cache import PerfCache
from .vmlinux import Vmlinux


@dataclass
class Answer:
    # The names of the readable variables, by address.
    sites: dict[int, set[str]] = field(default_factory=dict)
    # The lines that call the inlined copies at a site.
    calls: dict[int, set[int]] = field(default_factory=dict)
    complaint: str = ""


def _address(vmlinux: Vmlinux, point: str, site: str, likely: set[int]) -> int:
    """perf says SYMBOL+OFFSET even if several symbols have the name."""
    name, offset = site.split("+")
    # In boot code, perf leaves out the suffix of a clone.
    symbols = vmlinux.by_name.get(name) or [
        symbol for symbol in vmlinux.symbols
        if symbol.name.startswith(f"{name}.")]
    found = [symbol.address + int(offset) for symbol in symbols]
    if len(found) == 1:
        return found[0]
    return max(found, key=lambda address: (address in likely, any(
        point in (frame.function, f"{frame.file}:{frame.line}")
        for frame in vmlinux.frames(address))))


def ask_perf(perf: PerfCache, vmlinux: Vmlinux, point: str,
             likely: set[int]) -> Answer:
    """-V lists the sites in the order of -D, but under other names. A site
    that could be at several addresses is taken to be at a `likely` one."""
    answer = Answer()
    definitions = perf.ask("-D", point).splitlines()
    listings = perf.ask("-V", point).split("\t@<")[1:] if definitions else []
    if len(listings) != len(definitions):
        answer.complaint = "-V and -D disagree"
        listings = [""] * len(definitions)
    for definition, listing in zip(definitions, listings):
        address = _address(vmlinux, point, definition.split()[1],
                           likely - answer.sites.keys())
        answer.sites.setdefault(address, set()).update(
            re.findall(r"^\t\t.*\t(.*)$", listing, re.MULTILINE))
    return answer


def _records(*command: str) -> tuple[list[dict[str, Any]], str]:
    result = subprocess.run([*command, "--format", "json"],
                            capture_output=True, text=True)
    if result.returncode not in (0, 1):
        raise RuntimeError(f"{shlex.join(command)} ended with "
                           f"{result.returncode}: {result.stderr}")
    return ([json.loads(line) for line in result.stdout.splitlines()],
            result.stderr.split("\n")[0])


def ask_xprobe(xprobe: str, vmlinux: Vmlinux, point: str) -> Answer:
    """-n has the sites of -D, and also those that tracefs cannot express."""
    sites, complaint = _records(xprobe, "-k", vmlinux.path, "-n", "-p", point)
    answer = Answer(complaint=complaint)
    for site in sites:
        address = int(site["address"], 16)
        answer.sites[address] = set()
        if site.get("call_line"):
            answer.calls.setdefault(address, set()).add(site["call_line"])
    if sites:
        for site in _records(xprobe, "-k", vmlinux.path, "-V", point)[0]:
            answer.sites[int(site["address"], 16)].update(
                variable["name"] for variable in site["variables"])
    return answer


def ask_why_unread(xprobe: str, vmlinux: Vmlinux, point: str,
                   names: set[str]) -> dict[tuple[int, str], str]:
    """xprobe's reasons, by address and name. What it takes to be out of scope
    has none."""
    filters = [f"--filter={name}" for name in sorted(names)]
    sites, _ = _records(xprobe, "-k", vmlinux.path, "-V", point, "--range",
                        *filters)
    return {(int(site["address"], 16), variable["name"]): variable["error"]
            for site in sites for variable in site["variables"]
            if "error" in variable}
