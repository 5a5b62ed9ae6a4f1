"""Runs xprobe: to learn where its probes go, and to trace the program."""
import json
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from against_gdb.model import (ENVIRONMENT, Failure, Point, Reading, Readings,
                               Site)

# A char pointer would print as text, and an enum as a name.
CASTS = {"pointer": ":x", "enum": ":s64"}
CHUNK = 64

# For each point, the form of each variable to read.
Wishes = dict[Point, dict[str, str]]


def probe_lines(wishes: Wishes) -> str:
    return "".join(
        f"p{number}={point.text}" + "".join(
            f" {name}{CASTS.get(form, '')}" for name, form in forms.items())
        + "\n" for number, (point, forms) in enumerate(wishes.items()))


def reading_of(event: dict[str, Any], name: str, form: str) -> Reading:
    value = event["args"][name]
    if value is None:
        return str(event["errors"][name])
    if form == "float":
        return float(value)
    if form == "pointer":
        return int(value, 16)
    return int(value) if isinstance(value, int) else "of another type"


@dataclass
class Tracer:
    xprobe: Path
    program: Path

    def run(self, wishes: Wishes,
            *options: str | Path) -> subprocess.CompletedProcess[str]:
        with tempfile.NamedTemporaryFile("w") as probes:
            probes.write(probe_lines(wishes))
            probes.flush()
            return subprocess.run(
                [self.xprobe, "-q", "--format", "json", "--max-probes",
                 "100000", "-x", self.program, "--probes", probes.name,
                 *options],
                stdin=subprocess.DEVNULL, text=True, errors="replace",
                stdout=subprocess.PIPE if "-n" in options
                else subprocess.DEVNULL, stderr=subprocess.PIPE)

    def plan(self, wishes: Wishes, refusals: dict[Point, str]) -> list[Site]:
        """Takes out of `wishes` the points and the names that it refuses."""
        points = list(wishes)
        return [site for start in range(0, len(points), CHUNK)
                for site in self.plan_some(points[start:start + CHUNK],
                                           wishes, refusals)]

    def plan_some(self, points: list[Point], wishes: Wishes,
                  refusals: dict[Point, str]) -> list[Site]:
        done = self.run({point: wishes[point] for point in points}, "-n")
        if done.returncode == 0:
            records = map(json.loads, done.stdout.splitlines())
            return [Site(points[int(record["event"][1:])],
                         int(record["address"], 16),
                         f"{record['symbol']}+{record['offset']}")
                    for record in records
                    # gdb cannot tell which of its hits take the branch.
                    if not record.get("conditional")]
        if done.returncode not in (1, 2):
            raise Failure(f"xprobe ended with {done.returncode}: "
                          f"{done.stderr}")
        if len(points) > 1:
            half = len(points) // 2
            return (self.plan_some(points[:half], wishes, refusals) +
                    self.plan_some(points[half:], wishes, refusals))
        unknown = re.search(r"no variable '(\w+)'", done.stderr)
        if unknown and wishes[points[0]].pop(unknown[1], None):
            return self.plan_some(points, wishes, refusals)
        refusals[points[0]] = done.stderr.strip()
        del wishes[points[0]]
        return []

    def trace(self, wishes: Wishes, sites: list[Site], arguments: list[str],
              hits: list[int]) -> tuple[Readings, str]:
        """Returns its warnings too."""
        numbers = {point: number for number, point in enumerate(wishes)}
        by_name = {(f"p{numbers[site.point]}", site.name): site
                   for site in sites}
        readings: Readings = {site: {} for site in sites}
        counts: Counter[tuple[str, str]] = Counter()
        head = re.compile(r'"event":"(\w+)","site":"([^"]*)"')
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as events:
            done = self.run(
                wishes, "--buffer-size", "512M", "-o", events.name, "--",
                "sh", "-c", 'exec "$@" >/dev/null 2>&1', "sh",
                "setarch", "-R", "env", "-i",
                *(f"{name}={value}" for name, value in ENVIRONMENT.items()),
                self.program, *arguments)
            line = ""
            for line in events:
                found = head.search(line)
                if not found or (found[1], found[2]) not in by_name:
                    continue
                key = found[1], found[2]
                counts[key] += 1
                if counts[key] in hits:
                    site, event = by_name[key], json.loads(line)
                    readings[site][counts[key]] = {
                        name: reading_of(event, name, form)
                        for name, form in wishes[site.point].items()}
        if not line or json.loads(line).get("lost") != 0:
            raise Failure(f"xprobe gave no whole trace:\n{done.stderr}")
        return readings, done.stderr
