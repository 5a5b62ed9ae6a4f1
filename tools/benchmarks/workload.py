"""A running hits.c, under xprobe, bpftrace or the empty program."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from . import answers
from .cases import Case
from .stage import Stage, WrongAnswer

CALLS = 2048


def compile_hits(stage: Stage, case: Case, owner: str) -> Path:
    return stage.compile("hits", owner + "".join(case.flags), "-pthread",
                         "-fno-omit-frame-pointer", *case.flags)


class Workload:
    name = ""

    def __init__(self, stage: Stage, case: Case, calls: int = CALLS):
        self.stage = stage
        self.case = case
        self.calls = calls
        self.rounds = 0
        self.output = stage.folder / f"{self.name}.out"
        program = compile_hits(stage, case, self.name)
        self.errors = self.output.with_suffix(".errors")
        command = [str(program), str(case.threads), str(calls)]
        with self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                self.under_tracer(command), bufsize=0, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=errors)
        self.read_answer()

    def under_tracer(self, command: list[str]) -> list[str]:
        raise NotImplementedError

    def counted(self) -> answers.Counts:
        raise NotImplementedError

    def read_answer(self) -> bytes:
        assert self.process.stdout
        if answer := self.process.stdout.read(64):
            return answer
        raise WrongAnswer(f"the program is not running under {self.name}:\n"
                          + self.errors.read_text())

    def run_round(self) -> float:
        """The CPU time of one call, in nanoseconds."""
        assert self.process.stdin
        self.process.stdin.write(b"\n")
        self.rounds += 1
        return float(self.read_answer())

    def tracer_seconds(self) -> float:
        nanoseconds = 0
        for one in Path(f"/proc/{self.process.pid}/task").glob("*/schedstat"):
            with suppress(FileNotFoundError, ProcessLookupError):
                nanoseconds += int(one.read_text().split()[0])
        return nanoseconds / 1e9

    def await_tracer(self) -> None:
        """Its work must not fall into another's turn."""
        used = 0.0
        while used != (used := self.tracer_seconds()):
            time.sleep(0.005)

    def tracer_kilobytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0])

    @property
    def hits(self) -> int:
        return self.rounds * self.case.threads * self.calls

    def end(self) -> None:
        self.process.communicate()
        if self.process.returncode != 0:
            raise WrongAnswer(f"{self.name} ended with status "
                              f"{self.process.returncode}:\n"
                              + self.errors.read_text())

    def finish(self) -> int:
        """Checks the tracer's output, and gives the hits that it lost."""
        self.end()
        repeats = self.rounds * self.case.threads
        if self.case.streams:
            return answers.events_lost(self.name, self.output, self.calls,
                                       repeats)
        return answers.hits_lost(self.name, self.case, self.counted(),
                                 self.calls, repeats)


class UnderXprobe(Workload):
    name = "xprobe"

    def under_tracer(self, command: list[str]) -> list[str]:
        return [self.stage.xprobe, "-q", "-o", str(self.output), "--format",
                "text" if self.case.streams else "json", "--attach",
                self.stage.attach, *self.case.options, "-p", self.case.probe,
                "--", *command]

    def counted(self) -> answers.Counts:
        return answers.counted_by_xprobe(self.output)


class UnderBpftrace(Workload):
    name = "bpftrace"

    def under_tracer(self, command: list[str]) -> list[str]:
        """In short turns it gets xprobe's 8 MB: a lost event is cheap."""
        ring = ["BPFTRACE_PERF_RB_PAGES=2048"] if self.calls == CALLS else []
        return ["env", *ring, *self.stage.peer("bpftrace"), "-q",
                "-o", str(self.output),
                "-f", "text" if self.case.streams else "json", "-e",
                self.case.script.replace("FILE", command[0]),
                "-c", " ".join(command)]

    def counted(self) -> answers.Counts:
        return answers.counted_by_bpftrace(self.output)


class UnderEmpty(Workload):
    """On the instruction that xprobe chooses."""
    name = "floor"

    def under_tracer(self, command: list[str]) -> list[str]:
        site = json.loads(subprocess.check_output(
            [self.stage.xprobe, "-n", "--format=json", "-x", command[0],
             *self.case.options, "-p", self.case.probe]))
        return [str(self.stage.compile("empty", "tools", "-lbpf")),
                self.stage.attach, "both" if self.case.at_return else "entry",
                str(site["file_offset"] + site.get("attach_offset", 0)),
                *command]

    def finish(self) -> int:
        self.end()
        return 0
