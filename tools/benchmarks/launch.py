"""How long it takes until the COMMAND runs, and how much memory."""

import re
from statistics import median

from .stage import Stage, WrongAnswer
from .table import Against, Table
from .timing import Run, run_in_turns


def at_start(tool: str, runs: list[Run]) -> tuple[float, float]:
    """Milliseconds and megabytes, as starter.c saw them."""
    times, sizes = [], []
    for run in runs:
        seen = re.search(r"^started (\S+) (\d+)$", run.output, re.MULTILINE)
        if not seen or "amount=42\n" not in run.output:
            raise WrongAnswer(f"{tool} printed:\n{run.output}")
        times.append((float(seen[1]) - run.started) * 1000)
        sizes.append(int(seen[2]) / 1024)
    return median(times), median(sizes)


def launch(stage: Stage, table: Table) -> None:
    program = str(stage.compile("starter", "tools"))
    script = f'uprobe:{program}:charge {{ printf("amount=%d\\n", arg0); }}'
    our_runs, their_runs = run_in_turns(
        3 * stage.runs, [stage.xprobe, "-p", "charge amount", "--", program],
        [*stage.peer("bpftrace"), "-e", script, "-c", program])
    for ours, theirs, (work, unit, most) in zip(
            at_start("xprobe", our_runs), at_start("bpftrace", their_runs),
            [("launch until the COMMAND starts", "ms", 0.05),
             ("peak memory until then", "MB", 0.25)]):
        table.compare(work, ours, unit,
                      Against("bpftrace", theirs, ours / theirs, most))
