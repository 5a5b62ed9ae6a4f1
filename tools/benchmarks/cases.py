"""The same work, as each tracer is asked for it."""

from typing import Callable, NamedTuple

WORDS = ["GET", "/index.html", "/static/images/logo-large.png"]


def n_at(turn: int) -> int:
    return turn * 40503 % 2**32 % 65536 >> turn % 13


def word_at(turn: int) -> str:
    return WORDS[turn % 3]


class Case(NamedTuple):
    probe: str
    # In bpftrace's language, with FILE for the program's path.
    script: str = ""
    # What hits.c makes the key at each turn, or None if the filter drops it.
    key: Callable[[int], str | None] = lambda turn: ""
    threads: int = 1
    flags: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    most_of_floor: float | None = None
    most_of_bpftrace: float | None = None

    @property
    def streams(self) -> bool:
        return "=>" not in self.probe

    @property
    def at_return(self) -> bool:
        return "%return" in self.probe

    @property
    def buckets_n(self) -> bool:
        return "hist(n)" in self.probe

    @property
    def title(self) -> str:
        threads = [f"{self.threads} threads"] if self.threads > 1 else []
        return ", ".join([f"'{self.probe}'", *threads, *self.flags,
                          *self.options])


def histogram(key: str = "") -> str:
    return f"uprobe:FILE:f {{ @{key} = hist((int32)arg0); }}"


STREAM = Case(
    "f n key word",
    r'uprobe:FILE:f { printf("f n=%d key=%d word=\"%s\"\n", arg0, arg1, '
    "str(arg2)); }", most_of_floor=1.2, most_of_bpftrace=0.5)
HISTOGRAM = Case("f => hist(n)", histogram(), most_of_floor=1.15,
                 most_of_bpftrace=0.9)
ENDBR = Case("f => hist(n)", histogram(), flags=("-fcf-protection",))
CASES = {
    "stream": STREAM,
    "hist": HISTOGRAM,
    "threads": HISTOGRAM._replace(threads=2),
    "endbr": ENDBR._replace(most_of_bpftrace=0.33),
    "unmoved": ENDBR._replace(options=("--no-move",)),
    "latency": Case(
        "f%return => hist($duration)",
        "uprobe:FILE:f { @start[tid] = nsecs; } "
        "uretprobe:FILE:f /@start[tid]/ "
        "{ @ = hist(nsecs - @start[tid]); delete(@start, tid); }",
        most_of_bpftrace=0.9),
    "filter": Case("f if turn == 1 => hist(n)",
                   histogram().replace("{", "/(int32)arg3 == 1/ {"),
                   lambda turn: "" if turn == 1 else None),
    "int": Case("f => hist(n) by key", histogram("[(int32)arg1]"),
                lambda turn: str(turn % 16)),
    "comm": Case("f => hist(n) by $comm", histogram("[comm]"),
                 lambda turn: "hits"),
    "string": Case("f => hist(n) by word", histogram("[str(arg2, 64)]"),
                   word_at),
    "stack": Case("f => count() by $ustack", key=lambda turn: "f call_f"),
}
