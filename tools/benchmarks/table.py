"""Prints the results, and remembers whether each target was met."""

from dataclasses import dataclass
from typing import NamedTuple


class Against(NamedTuple):
    peer: str
    amount: float
    ratio: float
    most: float | None = None
    least: float | None = None


def figure(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:#.3g}"


@dataclass
class Table:
    missed: int = 0

    def verdict(self, target: str, is_met: bool) -> str:
        self.missed += not is_met
        return f"{'met' if is_met else 'MISSED'}: {target}"

    def compare(self, work: str, amount: float, unit: str,
                *peers: Against) -> None:
        print(f"{work}: {figure(amount)} {unit}")
        for peer in peers:
            verdict = ""
            if peer.most is not None:
                verdict = self.verdict(f"at most {peer.most}x",
                                       peer.ratio <= peer.most)
            if peer.least is not None:
                verdict = self.verdict(f"at least {peer.least}x",
                                       peer.ratio >= peer.least)
            print(f"    {peer.peer:<22} {figure(peer.amount):>10} {unit:<3}"
                  f" {peer.ratio:>7.3f}x  {verdict}".rstrip())

    def require(self, finding: str, target: str, is_met: bool) -> None:
        print(f"{finding}\n    {self.verdict(target, is_met)}")
