"""What the xprobe process itself costs while it traces."""

import os
import shlex
import subprocess
import time
from pathlib import Path
from statistics import median

from .cases import CASES, STREAM
from .stage import CHECKOUT, Stage, WrongAnswer
from .table import Against, Table
from .timing import run_timed
from .workload import UnderXprobe, Workload, compile_hits

EVENTS = 500_000
IDLE_SECONDS = 10
SETTLING_SECONDS = 0.3
# The allocator may take a few pages more at any time.
FLAT_KILOBYTES = 256


def recording(stage: Stage) -> Path:
    """perf needs an event in tracefs, so a guest makes its recording."""
    data = stage.kept / f"hits-{EVENTS}.data"
    if data.exists():
        return data
    program = stage.kept / "hits"
    program.write_bytes(compile_hits(stage, STREAM, "perf").read_bytes())
    program.chmod(0o755)
    perf, path = shlex.join(stage.peer("perf")), shlex.quote(str(program))
    script = (f"{{ {perf} probe -x {path} 'f n key word:string' && "
              f"echo | {perf} record -m 64M -e probe_hits:f -o /tmp/data "
              f"{path} 1 {EVENTS}; }} >&2 && gzip -1 </tmp/data")
    packed = subprocess.run([CHECKOUT / "tools/lab", "sh", "-c", script],
                            stdout=subprocess.PIPE, check=True).stdout
    data.write_bytes(subprocess.check_output(["gunzip"], input=packed))
    return data


def finish_whole(workload: Workload) -> None:
    if lost := workload.finish():
        raise WrongAnswer(f"xprobe lost {lost} hits")


def seconds_of_xprobe(stage: Stage) -> float:
    workload = UnderXprobe(stage, STREAM, EVENTS)
    before = workload.tracer_seconds()
    workload.run_round()
    time.sleep(SETTLING_SECONDS)
    seconds = workload.tracer_seconds() - before
    finish_whole(workload)
    return seconds


def seconds_of_perf(stage: Stage) -> float:
    """Without what it takes to start and to print one event."""
    command = [*stage.peer("perf"), "script", "-i", str(recording(stage))]
    whole = run_timed(command)
    if (printed := whole.output.count(' word_string="')) != EVENTS:
        raise WrongAnswer(f"perf script printed {printed} events")
    start = run_timed([*command, "--header-only"])
    return whole.cpu_seconds - start.cpu_seconds


def formatting(stage: Stage, table: Table) -> None:
    pairs = [(seconds_of_xprobe(stage), seconds_of_perf(stage))
             for _ in range(stage.runs)]
    ours, theirs = (EVENTS / median(side) for side in zip(*pairs))
    table.compare("events written to a file in a CPU second", ours, "",
                  Against("perf script", theirs, ours / theirs, least=5))


def share_of_cpu(workload: Workload, seconds: float, is_busy: bool) -> float:
    used, start = workload.tracer_seconds(), time.monotonic()
    while time.monotonic() < start + seconds:
        if is_busy:
            workload.run_round()
        else:
            time.sleep(seconds)
    return (workload.tracer_seconds() - used) / (time.monotonic() - start)


def idle(stage: Stage, table: Table) -> None:
    for case, is_busy in (STREAM, False), (CASES["int"], True):
        workload = UnderXprobe(stage, case)
        workload.run_round()
        time.sleep(SETTLING_SECONDS)
        share = share_of_cpu(workload, IDLE_SECONDS, is_busy)
        finish_whole(workload)
        rate = (workload.rounds - 1) * workload.calls / IDLE_SECONDS
        table.require(f"{case.title} at {rate:,.0f} hits a second: xprobe "
                      f"takes {share:.3%} of a CPU", "under 0.1%",
                      share < 0.001)


def steady(stage: Stage, table: Table) -> None:
    """The events go through a pipe, since they would fill a disk."""
    output = stage.folder / "xprobe.out"
    output.unlink(missing_ok=True)
    os.mkfifo(output)
    counter = subprocess.Popen(["grep", "-c", " word=", output],
                               stdout=subprocess.PIPE)
    workload = UnderXprobe(stage, STREAM, 50_000)
    sizes = []
    for _ in range(10):
        end = time.monotonic() + stage.minutes * 60 / 10
        while time.monotonic() < end:
            workload.run_round()
            time.sleep(0.25)
        sizes.append(workload.tracer_kilobytes())
    workload.end()
    printed = int(counter.communicate()[0])
    output.unlink()
    table.require(
        f"in {stage.minutes:g} minutes of streaming, {printed:,} of "
        f"{workload.hits:,} events: {sizes[0]:,} kB resident after a tenth "
        f"of it, and at most {max(sizes[1:]):,} kB later", "memory stays flat",
        max(sizes) - sizes[0] <= FLAT_KILOBYTES and printed == workload.hits)
