"""The data that passes between the stages, and between Python and gdb."""
from dataclasses import dataclass, field

Number = int | float

# Both runs must lay out memory alike. A uprobe maps a page of its own, which
# would move whatever malloc maps after it.
ENVIRONMENT = {"MALLOC_MMAP_MAX_": "0"}


class Failure(Exception):
    """The comparison could not be made."""


@dataclass(frozen=True)
class Point:
    kind: str  # "function", "line" or "address"
    text: str  # as a user types it
    function: str = ""
    line: int = 0


@dataclass(frozen=True)
class Site:
    point: Point
    address: int  # at link time
    name: str  # as xprobe's events give it


@dataclass
class Variable:
    """What gdb says of one variable at one hit."""
    name: str
    kind: str  # "parameter", "local" or "static"
    form: str  # "integer", "enum", "pointer" or "float"
    value: Number | None
    line: int  # of its declaration
    # What the location list's entries that end at this address give.
    # None for one that could not be worked out.
    earlier: list[Number | None] = field(default_factory=list)
    begins_here: bool = False
    # At a first instruction, when gdb reads a slot that is not written yet.
    is_early: bool = False
    passed: Number | None = None

    def account(self) -> str:
        """What xprobe's value is held against."""
        return repr(self.passed if self.is_early
                    else (self.value, self.earlier))


Hit = dict[str, Variable]


@dataclass
class Testimony:
    """gdb's account of one site."""
    hits: dict[int, Hit] = field(default_factory=dict)
    has_views: bool = False
    # Why the site cannot be compared, or "".
    objection: str = ""


# xprobe's value, or its reason for having none.
Reading = Number | str
Readings = dict[Site, dict[int, dict[str, Reading]]]
