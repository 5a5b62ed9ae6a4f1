"""Times whole runs of commands."""

import os
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .stage import WrongAnswer


class Run(NamedTuple):
    started: float  # by CLOCK_MONOTONIC
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run_timed(command: list[str]) -> Run:
    # The peak of memory passes on to a child, so forget this process's.
    Path("/proc/self/clear_refs").write_text("5")
    with tempfile.TemporaryFile("w+") as output, \
            tempfile.TemporaryFile("w+") as errors:
        started = time.monotonic()
        child = os.posix_spawnp(
            command[0], command, os.environ,
            file_actions=[(os.POSIX_SPAWN_DUP2, output.fileno(), 1),
                          (os.POSIX_SPAWN_DUP2, errors.fileno(), 2)])
        _, status, usage = os.wait4(child, 0)
        seconds = time.monotonic() - started
        output.seek(0)
        errors.seek(0)
        if status != 0:
            raise WrongAnswer(f"{' '.join(command)} failed:\n{errors.read()}")
        return Run(started, seconds, usage.ru_utime + usage.ru_stime,
                   usage.ru_maxrss / 1024, output.read())


def run_in_turns(count: int, *commands: list[str]) -> list[list[Run]]:
    """Each command's runs, without a first one that fills the page cache."""
    turns = [list(map(run_timed, commands)) for _ in range(count + 1)]
    return [list(runs) for runs in zip(*turns[1:])]


def milliseconds(runs: list[Run]) -> float:
    return median(run.seconds for run in runs) * 1000
