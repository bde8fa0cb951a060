"""Runs tdreport on a simulated recording, and measures its rows against the truth."""

import statistics
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.reporter import Json, Reporter
from fixtures.simulator import Method, Program, simulate
from fixtures.simulator.behaviour import LEVEL_1

_ROUNDING = 0.001  # points; the counts are whole numbers


@dataclass(frozen=True)
class Scenario:
    name: str
    program: Callable[[int], Program]  # from a seed
    run: float  # the mean length of a run, in windows
    method: Method = Method(level=1)
    windows: int = 8000
    cpu: str = "sapphirerapids"
    children: bool = False  # score the rows of --children


@dataclass
class Score:
    """Errors are in points of level 1. Scores of several recordings add up."""

    errors: list[float] = field(default_factory=list)  # the time-weighted mean, for each recording
    plain_errors: list[float] = field(default_factory=list)
    ok_shares: list[float] = field(default_factory=list)  # percent of time
    ok_errors: list[float] = field(default_factory=list)  # the largest, for each ok row
    covered: list[bool] = field(default_factory=list)  # for each interval
    widths: list[float] = field(default_factory=list)

    @property
    def error(self) -> float:
        return statistics.mean(self.errors)

    @property
    def plain_error(self) -> float:
        return statistics.mean(self.plain_errors)

    @property
    def gain(self) -> float:
        return self.plain_error / max(self.error, _ROUNDING)

    @property
    def ok_share(self) -> float:
        return statistics.mean(self.ok_shares)

    @property
    def worst_ok(self) -> float:
        return max(self.ok_errors, default=0)

    @property
    def coverage(self) -> float:
        return 100 * statistics.mean(self.covered)

    @property
    def width(self) -> float:
        return statistics.median(self.widths)


def _paired(parsed: Json, truths: Sequence[Json]) -> list[tuple[Json, Json]]:
    """A function that no sample hit has no row, and so no figure to be wrong."""
    rows = {row["name"]: row for row in parsed["cores"][0]["rows"]}
    return [(rows[t["name"]], t) for t in truths if _nodes(rows.get(t["name"], {}))]


def _nodes(row: Json) -> list[str]:
    return [node for node in LEVEL_1 if node in row.get("nodes", {})]


def _errors(row: Json, truth: Json) -> list[float]:
    return [abs(row["nodes"][node]["value"] - truth["nodes"][node]) for node in _nodes(row)]


def _by_time(pairs: Sequence[tuple[Json, Json]], value: Callable[[Json, Json], float]) -> float:
    time = float(sum(truth["share"] for _, truth in pairs))
    return float(sum(truth["share"] * value(row, truth) for row, truth in pairs)) / time


def _mean_error(row: Json, truth: Json) -> float:
    return statistics.mean(_errors(row, truth))


def _add_recording(score: Score, report: Reporter, scenario: Scenario, seed: int) -> None:
    options = ["--children"] * scenario.children
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "perf.data")
        program = scenario.program(seed)
        truth = simulate(path, program, scenario.cpu, scenario.method, scenario.windows, seed)
        truths = truth["cores"][0]["children" if scenario.children else "rows"]
        pairs = _paired(report(path, *options), truths)
        plain = _paired(report(path, "--raw", *options), truths)
    score.errors.append(_by_time(pairs, _mean_error))
    score.plain_errors.append(_by_time(plain, _mean_error))
    score.ok_shares.append(_by_time(pairs, lambda row, _: 100 if row["quality"] == "ok" else 0))
    score.ok_errors += [max(_errors(row, t)) for row, t in pairs if row["quality"] == "ok"]
    for row, true_row in pairs:
        for node in _nodes(row):
            low, high = row["nodes"][node]["low"], row["nodes"][node]["high"]
            score.covered.append(low - _ROUNDING <= true_row["nodes"][node] <= high + _ROUNDING)
            score.widths.append(high - low)


def measure(report: Reporter, scenario: Scenario, seeds: Iterable[int]) -> Score:
    score = Score()
    for seed in seeds:
        _add_recording(score, report, scenario, seed)
    return score


def misses(scenario: Scenario, score: Score) -> list[str]:
    """The targets that a scenario's score does not meet."""
    if scenario.method.sampling == "events":
        gain_met = score.error < 1
    elif not 2 <= scenario.run <= 5:
        gain_met = score.error <= score.plain_error + 0.15
    else:
        gain_met = score.gain >= 10
    met = {"error": gain_met, "worst": score.worst_ok <= 5, "coverage": score.coverage >= 90}
    return [target for target, reached in met.items() if not reached]
