"""Judges one of xprobe's readings against gdb's."""
import math
import struct
from dataclasses import dataclass
from enum import Enum

from against_gdb.model import Number, Reading, Site, Testimony, Variable


class Verdict(Enum):
    EQUAL = "equal"
    EARLIER_VIEW = "equal to gdb's entry for an earlier view"
    BEFORE_PROLOGUE = "equal to what the caller passed, before the prologue"
    DIFFERS = "different"
    UNREAD = "not read by xprobe"
    UNCHECKED = "of those two kinds, but not checked"
    UNDECLARED = "declared on the probed line or after it"
    LATER_VIEW = "given a location only by a later view"
    UNSTABLE = "not the same in two runs under gdb"
    FLOAT_REGISTER = "in a float register"
    ONLY_XPROBE = "read only by xprobe"
    NEITHER = "read by neither"


AGREED = (Verdict.EQUAL, Verdict.EARLIER_VIEW, Verdict.BEFORE_PROLOGUE)


@dataclass
class Finding:
    site: Site
    hit: int
    variable: Variable
    reading: Reading
    verdict: Verdict


def same(reading: Number, value: Number | None) -> bool:
    if isinstance(reading, int) or value is None:
        return reading == value
    if math.isnan(reading) or reading == value:
        return math.isnan(reading) == math.isnan(value)
    # xprobe prints a float with just enough digits to be read back as one.
    return abs(reading) < 3.5e38 and bool(
        struct.unpack("f", struct.pack("f", reading))[0] == value)


def judge(site: Site, testimony: Testimony, variable: Variable,
          reading: Reading) -> Verdict:
    # An address is probed in its last view, as gdb sees it, unless it is a
    # function's first.
    has_views = testimony.has_views and (site.point.kind != "address"
                                         or site.name.endswith("+0"))
    if isinstance(reading, str):
        if variable.value is None:
            return Verdict.NEITHER
        if reading == "in a float register":
            return Verdict.FLOAT_REGISTER
        if (variable.kind == "local" and 0 < site.point.line <= variable.line
                and reading in ("not in scope", "not stored yet")):
            return Verdict.UNDECLARED
        if (has_views and variable.begins_here and not variable.earlier
                and reading == "optimized out"):
            return Verdict.LATER_VIEW
        return Verdict.UNREAD

    if same(reading, variable.value):
        return Verdict.EQUAL
    if has_views and any(same(reading, value) for value in variable.earlier):
        return Verdict.EARLIER_VIEW
    if variable.value is None:
        return Verdict.ONLY_XPROBE
    if variable.is_early and same(reading, variable.passed):
        return Verdict.BEFORE_PROLOGUE
    if (has_views and None in variable.earlier) or (
            variable.is_early and variable.passed is None):
        return Verdict.UNCHECKED
    return Verdict.DIFFERS
