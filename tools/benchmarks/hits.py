"""What a hit costs the traced thread. Copies of one program, each under one
tracer, take short turns, so that a busy machine slows all alike."""

from collections import Counter
from statistics import median

from .cases import STREAM, Case
from .stage import Stage
from .table import Against, Table
from .workload import UnderBpftrace, UnderEmpty, UnderXprobe, Workload

WARM_UP_ROUNDS = 3
ROUNDS = 40
FLOOD = 5_000_000


def compare_hits(case: Case, stage: Stage, table: Table) -> None:
    kinds: list[type[Workload]] = [UnderXprobe, UnderEmpty]
    kinds += [UnderBpftrace] if case.script else []
    times: dict[str, list[float]] = {kind.name: [] for kind in kinds}
    lost: Counter[str] = Counter()
    hits = 0
    for _ in range(stage.runs):
        workloads = [kind(stage, case) for kind in kinds]
        for turn in range(WARM_UP_ROUNDS + ROUNDS):
            for workload in workloads[::1 if turn % 2 else -1]:
                nanoseconds = workload.run_round()
                if case.streams:
                    workload.await_tracer()
                if turn >= WARM_UP_ROUNDS:
                    times[workload.name].append(nanoseconds)
        lost.update({one.name: one.finish() for one in workloads})
        hits += workloads[0].hits

    ours = times.pop("xprobe")
    most = {"floor": case.most_of_floor, "bpftrace": case.most_of_bpftrace}
    table.compare(f"a hit of {case.title}", median(ours), "ns", *(
        Against(peer, median(theirs),
                median(a / b for a, b in zip(ours, theirs)), most[peer])
        for peer, theirs in times.items()))
    if lost.total():
        report_losses(table, hits, lost)


def report_losses(table: Table, hits: int, lost: Counter[str]) -> None:
    table.require(f"of {hits:,} hits, xprobe lost {lost['xprobe']:,} and "
                  f"bpftrace {lost['bpftrace']:,}", "none lost",
                  lost["xprobe"] == 0)


def flood(stage: Stage, table: Table) -> None:
    """Two threads without a pause, with each tool's default buffer."""
    case = STREAM._replace(threads=2)
    lost: Counter[str] = Counter()
    times = []
    for kind in UnderXprobe, UnderBpftrace:
        workload = kind(stage, case, FLOOD // case.threads)
        times.append(workload.run_round())
        lost[kind.name] = workload.finish()
    table.compare(f"a hit of {case.title}, without a pause", times[0], "ns",
                  Against("bpftrace", times[1], times[0] / times[1]))
    report_losses(table, FLOOD, lost)
