"""Resolving in the lab guest's vmlinux, beside perf probe."""

import re
import subprocess
from functools import partial
from statistics import median
from typing import Callable, NamedTuple

from .stage import Stage, WrongAnswer, ask_tool
from .table import Against, Table
from .timing import milliseconds, run_in_turns


class Question(NamedTuple):
    option: str
    point: str
    most: float
    # tracefs has no form for some of its sites, so xprobe lists them with -n.
    is_listed: bool = False


def count_sites(output: str) -> set[str]:
    """The two choose different instructions, so only the number counts."""
    return set(map(str, range(len(re.findall("^p:", output, re.MULTILINE)))))


def callers(boot_code: set[str], output: str) -> set[str]:
    """perf also lists copies that the kernel has freed after booting."""
    names = re.findall(r'(?:^p:\S+ |"symbol":")([\w.]+)', output, re.MULTILINE)
    return set(names) - boot_code


def boot_functions(vmlinux: str) -> set[str]:
    return set(subprocess.check_output(
        ["objdump", "-t", "-j", ".init.text", "-j", ".exit.text", vmlinux],
        text=True).split())


def variable_names(output: str) -> set[str]:
    return set(re.findall(r"^\s+.*?\b(file|buf|count|pos|ret)\b", output,
                          re.MULTILINE))


def source_lines(output: str) -> set[str]:
    return set(re.findall(r"^\s*\d*\s+(.*;)$", output, re.MULTILINE))


FINDINGS: dict[str, Callable[[str], set[str]]] = {
    "-D": count_sites, "-V": variable_names, "-L": source_lines}
FUNCTIONS = [Question("-D", name, 0.1) for name in [
    "do_sys_open", "vfs_read", "tcp_sendmsg", "fdget_pos", "kfree"]]
FUNCTIONS += [Question("-D", name, 0.1, is_listed=True)
              for name in ["kref_get", "kmalloc_array"]]
LOOKS = [Question("-D", "vfs_read:11", 0.25),
         Question("-D", "fs/read_write.c:463", 0.25),
         Question("-V", "vfs_read", 0.25), Question("-L", "vfs_read", 0.25)]


def compare_answers(questions: list[Question], stage: Stage,
                    table: Table) -> None:
    vmlinux = str(ask_tool("lab", "--vmlinux"))
    shared = ["-k", vmlinux, "--max-probes=100000",
              "-s", str(ask_tool("served-kernel"))]
    for option, point, most, is_listed in questions:
        action = ["-n", "--format=json", "-p"] if is_listed else [option]
        ours, theirs = run_in_turns(
            stage.runs, [stage.xprobe, *shared, *action, point],
            [*stage.peer("perf"), "probe", *shared, option, point])
        found = FINDINGS[option]
        if is_listed:
            found = partial(callers, boot_functions(vmlinux))
        for mine, other in zip(ours, theirs):
            if not set() < found(other.output) <= found(mine.output):
                raise WrongAnswer(
                    f"for {option} {point}, perf finds nothing, or more: "
                    f"{found(other.output) - found(mine.output)}")
        time, other_time = milliseconds(ours), milliseconds(theirs)
        sizes = (f"{median(run.megabytes for run in runs):.0f} MB"
                 for runs in (ours, theirs))
        table.compare(
            f"{option} {point}, {len(found(ours[0].output))} found, in "
            f"{next(sizes)}", time, "ms",
            Against(f"perf probe, {next(sizes)}", other_time,
                    time / other_time, most))
