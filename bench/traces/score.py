"""Measures a report's rows against a trace's truth."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import mul
from pathlib import Path

from bench.reporter import Json, reporter
from bench.traces.methods import LEVEL_1, Method
from bench.traces.replay import Run, Trace
from fixtures.simulator.behaviour import CHILDREN

_LEAST_SHARE = 0.01
_ROUNDING = 0.05  # points
_THRESHOLDS = {"retiring": 70, "frontend_bound": 15, "bad_speculation": 15, "backend_bound": 20}
_PARENTS = {child: node for node in LEVEL_1 for child in CHILDREN[node]}
_UNKNOWN = {"value": None, "low": None, "high": None}


@dataclass(frozen=True)
class Row:
    """One function in one recording. Errors are in points, for each node of level 1."""

    program: str
    function: str
    method: str
    model: str
    run: Run
    share: float
    truth: dict[str, float]
    reported: Json
    raw: Json

    def errors(self, row: Json) -> list[float]:
        values = [row["nodes"].get(node, _UNKNOWN)["value"] for node in self.truth]
        return [100 if v is None else abs(v - t) for v, t in zip(values, self.truth.values())]

    @property
    def covered(self) -> list[bool]:
        """A node that is not given claims nothing."""
        nodes = [(self.reported["nodes"].get(n, _UNKNOWN), t) for n, t in self.truth.items()]
        return [
            node["low"] - _ROUNDING <= truth <= node["high"] + _ROUNDING
            for node, truth in nodes
            if node["low"] is not None
        ]

    @property
    def is_ok(self) -> bool:
        return self.reported["quality"] == "ok" and not self.reported.get("out_of_range")

    @property
    def has_wrong_verdict(self) -> bool:
        """Its category is truly 3 points under its threshold, or a flagged stall is larger."""
        named = _PARENTS.get(self.reported["bound"], self.reported["bound"])
        return self.truth[named] < _THRESHOLDS[named] - 3 or any(
            truth > max(self.truth[named], _THRESHOLDS[node])
            for node, truth in self.truth.items()
            if node != "retiring"
        )


def score_rows(
    tdreport: Path, path: Path, program: str, trace: Trace, method: Method, run: Run
) -> Iterator[Row]:
    """The functions above 1% of the true time; with their callees, if the run has stacks."""
    report = reporter(tdreport)
    options = ["--top", "300", *["--children"] * run.stacks]
    reported, raw = (
        {row["name"]: row for row in report(path, *words)["cores"][0]["rows"]}
        for words in (options, [*options, "--raw"])
    )
    for number, slots in enumerate(trace.inclusive if run.stacks else trace.own):
        total, name = sum(slots), f"f{number}"
        # A function that no sample hit has no row, and so no figure to be wrong.
        if total > _LEAST_SHARE * trace.slots and name in reported:
            truth = {n: 100 * sum(map(mul, w, slots)) / total for n, w in LEVEL_1.items()}
            function, share = trace.names[number], total / trace.slots
            yield Row(
                program,
                function,
                method.name,
                method.cpu.model,
                run,
                share,
                truth,
                reported[name],
                raw[name],
            )


def _percent(flags: Iterable[bool]) -> float:
    return 100 * statistics.mean([*flags] or [False])


class Score:
    """Of any set of rows. Means and shares of time are weighted by the true time."""

    def __init__(self, rows: Sequence[Row]) -> None:
        time = sum(row.share for row in rows)
        verdicts = [row for row in rows if row.reported["bound"]]
        ok = [row for row in rows if row.is_ok]
        ok_errors = [max(row.errors(row.reported)) for row in ok]
        self.error = sum(r.share * statistics.mean(r.errors(r.reported)) for r in rows) / time
        self.raw_error = sum(r.share * statistics.mean(r.errors(r.raw)) for r in rows) / time
        self.ok_time = 100 * sum(row.share for row in ok) / time
        self.worst_ok = max(ok_errors, default=0)
        self.ok_over_5 = _percent(error > 5 for error in ok_errors)
        self.coverage = _percent(covered for row in rows for covered in row.covered)
        self.verdict_time = 100 * sum(row.share for row in verdicts) / time
        self.wrong_verdicts = _percent(row.has_wrong_verdict for row in verdicts)
