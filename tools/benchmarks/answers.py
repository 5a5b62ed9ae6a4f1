"""What hits.c passes to f, and whether a tracer's output says the same."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, Iterator

from .cases import Case, n_at, word_at
from .stage import WrongAnswer

# A key as text, and the lowest number of a bucket.
Counts = Counter[tuple[str, int]]


def records(output: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, filter(None, output.read_text().splitlines()))


def counted_by_xprobe(output: Path) -> Counts:
    counts: Counts = Counter()
    for record in records(output):
        if record["type"] == "aggregate":
            key = next(iter(record["key"].values()), "")
            if isinstance(key, list):
                key = " ".join(frame["symbol"] for frame in key[:2])
            for bucket in record.get("buckets", [record]):
                counts[str(key), bucket.get("low", 0)] += bucket["count"]
    return counts


def counted_by_bpftrace(output: Path) -> Counts:
    counts: Counts = Counter()
    for record in records(output):
        if record["type"] == "hist":
            data = record["data"]["@"]
            keyed = data if isinstance(data, dict) else {"": data}
            for key, buckets in keyed.items():
                for bucket in buckets:
                    counts[key, bucket["min"]] += bucket["count"]
    return counts


def hits_lost(tool: str, case: Case, counted: Counts, calls: int,
              repeats: int) -> int:
    """No bucket may hold more than the calls that belong in it."""
    expected: Counts = Counter()
    for turn in range(calls):
        low = 1 << n_at(turn).bit_length() >> 1 if case.buckets_n else 0
        if (key := case.key(turn)) is not None:
            expected[key, low] += repeats
    if case.at_return:
        counted = Counter({("", 0): counted.total()})
    if counted - expected or not counted:
        raise WrongAnswer(f"{tool} counted wrongly for '{case.probe}'\n"
                          f"  too few: {dict(expected - counted)}\n"
                          f"  too many: {dict(counted - expected)}")
    return expected.total() - counted.total()


def events_lost(tool: str, output: Path, calls: int, repeats: int) -> int:
    """Every line that shows values must show those of a real call."""
    expected: Counter[str] = Counter()
    for turn in range(calls):
        expected[f'{n_at(turn)} key={turn % 16} word="{word_at(turn)}"\n'] \
            += repeats
    with output.open() as lines:
        printed = Counter(line.partition(" n=")[2] for line in lines)
    del printed[""]
    if wrong := printed - expected:
        raise WrongAnswer(f"{tool} printed n={next(iter(wrong))}")
    return expected.total() - printed.total()
