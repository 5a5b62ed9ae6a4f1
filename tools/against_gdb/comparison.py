"""Takes a batch of points through both tools."""
from collections import Counter
from dataclasses import dataclass, field

from against_gdb import debugger
from against_gdb.model import Point, Site, Testimony
from against_gdb.tracer import Tracer, Wishes
from against_gdb.verdict import Finding, Verdict, judge

# A variable that is not initialised may hold a byte of the stack protector's
# canary, which two runs share once in 256 times.
SECOND_OPINIONS = 3


@dataclass
class Comparison:
    tracer: Tracer
    arguments: list[str]
    hits: list[int]
    findings: list[Finding] = field(default_factory=list)
    refusals: dict[Point, str] = field(default_factory=dict)
    miscounted: list[Site] = field(default_factory=list)
    set_aside: Counter[str] = field(default_factory=Counter)

    def ask_gdb(self, sites: list[Site]) -> dict[Site, Testimony]:
        testimonies: dict[Site, Testimony] = debugger.ask(
            self.tracer.program, "gdb_witness", self.arguments, sites,
            self.hits)
        return testimonies

    def add(self, points: list[Point]) -> None:
        sites = self.tracer.plan({point: {} for point in points},
                                 self.refusals)
        testimonies = self.ask_gdb(sites)
        wishes: Wishes = {site.point: {} for site in sites}
        for site, testimony in testimonies.items():
            for hit in testimony.hits.values():
                wishes[site.point].update(
                    {name: variable.form for name, variable in hit.items()})

        # A probe may wait for the prologue, for the sake of its values.
        kept = set(self.tracer.plan(wishes, self.refusals))
        self.set_aside["moved or refused once it had values"] += len(
            set(sites) - kept)
        sites = [site for site in sites if site in kept]
        readings, warnings = self.tracer.trace(wishes, sites, self.arguments,
                                               self.hits)
        findings = []
        for site in sites:
            testimony = testimonies[site]
            if testimony.objection:
                self.set_aside[testimony.objection] += 1
            elif not readings[site] and f"{site.name}:" in warnings:
                self.set_aside["refused by the kernel"] += 1
            elif testimony.hits.keys() != readings[site].keys():
                self.miscounted.append(site)
            else:
                for number, hit in testimony.hits.items():
                    for name, variable in hit.items():
                        # One line's sites may see two variables of one name.
                        if wishes[site.point].get(
                                name, variable.form) != variable.form:
                            continue
                        reading = readings[site][number].get(name,
                                                             "not in scope")
                        findings.append(Finding(
                            site, number, variable, reading,
                            judge(site, testimony, variable, reading)))
        self.excuse_unstable(findings)
        self.findings += findings

    def excuse_unstable(self, findings: list[Finding]) -> None:
        """Times, pids and random seeds differ between any two runs."""
        for _ in range(SECOND_OPINIONS):
            open_cases = [finding for finding in findings
                          if finding.verdict == Verdict.DIFFERS]
            if not open_cases:
                return
            again = self.ask_gdb(list({case.site for case in open_cases}))
            for case in open_cases:
                hit = again[case.site].hits.get(case.hit, {})
                other = hit.get(case.variable.name)
                if other and other.account() != case.variable.account():
                    case.verdict = Verdict.UNSTABLE
