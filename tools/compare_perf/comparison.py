"""The two answers about one point, and a way in which they differ."""

from dataclasses import dataclass

from .answers import Answer

UNEXPLAINED = "UNEXPLAINED"


@dataclass(frozen=True)
class Comparison:
    point: str
    perf: Answer
    xprobe: Answer

    @property
    def is_line(self) -> bool:
        return ":" in self.point

    @property
    def file(self) -> str:
        return self.point.split(":")[0]

    @property
    def line(self) -> int:
        return int(self.point.split(":")[1])

    @property
    def shared(self) -> set[int]:
        return self.perf.sites.keys() & self.xprobe.sites.keys()

    @property
    def only_perf(self) -> set[int]:
        return self.perf.sites.keys() - self.xprobe.sites.keys()

    @property
    def only_xprobe(self) -> set[int]:
        return self.xprobe.sites.keys() - self.perf.sites.keys()


@dataclass(frozen=True)
class Difference:
    comparison: Comparison
    subject: str
    address: int
    kind: str
    variable: str = ""
