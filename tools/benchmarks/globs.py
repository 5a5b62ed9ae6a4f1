"""Thousands of functions by one glob, from start to exit."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .stage import Stage, WrongAnswer
from .table import Against, Table
from .timing import Run, milliseconds, run_in_turns

FEW, MANY = 5_000, 50_000
PER_UNIT = 500


def compile_unit(folder: Path, first: int) -> Path:
    """Function N is called once, with N."""
    numbers = range(first, first + PER_UNIT)
    source = folder / f"unit{first}.c"
    source.write_text("".join([
        "void note(long);\n",
        *(f"__attribute__((noipa)) long step_{n}(long amount)\n"
          f"{{\n    note(amount);\n    return amount + {n};\n}}\n"
          for n in numbers),
        "__attribute__((constructor)) static void call_all(void)\n{\n",
        *(f"    step_{n}({n});\n" for n in numbers), "}\n"]))
    unit = source.with_suffix(".o")
    subprocess.run(["gcc", "-O1", "-g", "-c", "-o", unit, source], check=True)
    return unit


def programs(stage: Stage) -> list[str]:
    paths = [stage.kept / f"steps-{count}" for count in (FEW, MANY)]
    if not paths[-1].exists():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            units = list(pool.map(lambda n: compile_unit(stage.folder, n),
                                  range(0, MANY, PER_UNIT)))
        main = stage.folder / "main.c"
        main.write_text("void note(long n) {}\nint main(void) {}\n")
        for path, count in zip(paths, (FEW, MANY)):
            subprocess.run(["gcc", "-g", "-o", path, main,
                            *units[:count // PER_UNIT]], check=True)
    return list(map(str, paths))


def check(tool: str, runs: list[Run], count: int) -> None:
    for run in runs:
        records = map(json.loads, filter(None, run.output.splitlines()))
        sums = [record["data"]["@"]["total"] if record["type"] == "stats"
                else record["value"] for record in records
                if record["type"] in ("stats", "aggregate")]
        if sum(sums) != sum(range(count)):
            raise WrongAnswer(f"{tool} printed:\n{run.output[:1000]}")


def globs(stage: Stage, table: Table) -> None:
    few, many = programs(stage)
    xprobe = [stage.xprobe, "--format=json", "-p",
              "steps=step_* => sum(amount)", "--"]
    script = (f"config = {{ max_probes = {FEW} }} "
              f"uprobe:{few}:step_* {{ @ = stats(arg0); }}")
    ours, theirs, larger = run_in_turns(
        stage.runs, [*xprobe, few],
        [*stage.peer("bpftrace"), "-f", "json", "-e", script, "-c", few],
        [*xprobe, many])
    check("xprobe", ours, FEW)
    check("bpftrace", theirs, FEW)
    check("xprobe", larger, MANY)
    for count, runs, peer, others, most in [
            (FEW, ours, "bpftrace", theirs, 0.5),
            (MANY, larger, f"xprobe with {FEW:,}", ours, 12)]:
        time, other = milliseconds(runs), milliseconds(others)
        table.compare(f"{count:,} functions by glob, start to exit", time,
                      "ms", Against(peer, other, time / other, most))
