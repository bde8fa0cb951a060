"""Recordings of runs whose lengths are chosen, with the true breakdown of each function."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fixtures.perfdata import RAW, Event, Group, Machine
from tests.harness import Json, report, rows
from tests.report.scripted import Script

PERIOD = 100_000  # cycles
ZEN_4 = Machine("AuthenticAMD,25,17,1")
NODES = ("retiring", "frontend_bound", "bad_speculation", "backend_bound")
BEHAVIOURS = {"f": (10, 5, 5, 80), "g": (60, 25, 5, 10), "h": (25, 20, 45, 10)}
_CODES = (0x76, 0xC1, 0x1000001A0, 0x7AA, 0x100001EA0)

# A function, its length in periods, and perhaps another function that it behaves like.
Run = tuple[str, float] | tuple[str, float, str]


def _rates(behaviour: str) -> list[float]:
    """Each event's count in a period."""
    retiring, frontend, bad, backend = (6 * PERIOD * p / 100 for p in BEHAVIOURS[behaviour])
    return [PERIOD, retiring, frontend, retiring + bad, backend]


class Playing:
    def __init__(self, folder: Path, runs: Iterable[Run]) -> None:
        self._folder = folder
        self._runs = [(run[0], run[1], run[-1] if len(run) > 2 else run[0]) for run in runs]
        self._totals = [[0.0] for _ in _CODES]
        times: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for name, length, behaviour in self._runs:
            times[name][behaviour] += length
            for totals, rate in zip(self._totals, _rates(behaviour)):
                totals.append(totals[-1] + rate * length)
        self.truth = {
            name: [
                sum(time * BEHAVIOURS[b][i] for b, time in parts.items()) / sum(parts.values())
                for i in range(len(NODES))
            ]
            for name, parts in times.items()
        }

    def _count(self, event: int, when: int, total: float) -> float:
        """What `event` has counted when another reaches `total`."""
        run = bisect.bisect(self._totals[when], total) - 1
        rates = _rates(self._runs[run][2])
        into = (total - self._totals[when][run]) / rates[when]
        return self._totals[event][run] + into * rates[event]

    def _function_at(self, cycles: float) -> str:
        return self._runs[min(bisect.bisect(self._totals[0], cycles), len(self._runs)) - 1][0]

    def as_group(self) -> Path:
        events = [Event(f"r{code:x}", RAW, code, PERIOD * (code == 0x76)) for code in _CODES]
        script = Script(self._folder, [Group(events)], ZEN_4)
        ends = range(PERIOD, int(self._totals[0][-1]), PERIOD)
        totals = [[round(self._count(e, 0, end)) for e in range(5)] for end in (0, *ends)]
        for end, (before, after) in zip(ends, itertools.pairwise(totals)):
            script.spend(self._function_at(end), 1, [b - a for a, b in zip(before, after)])
        return script.done()

    def as_events(self, skid: float = 0, period_ns: int = 50_000, **options: Any) -> Path:
        """`skid` is in periods. `options` are for every event."""
        periods = [PERIOD, 200_003, 210_011, 220_009, 230_003]
        events = [Event(f"r{c:x}", RAW, c, p, **options) for c, p in zip(_CODES, periods)]
        script = Script(self._folder, [Group(events, read=False)], ZEN_4)
        start = script.now
        for cycles, event in sorted(
            (self._count(0, event, total), event)
            for event, period in enumerate(periods)
            for total in range(period, int(self._totals[event][-1]), period)
        ):
            time = start + round(cycles / PERIOD * period_ns)
            script.spend(self._function_at(cycles + skid * PERIOD), 1, event=event, time=time)
        return script.done()

    def error(self, row: Json) -> float:
        values = (row["nodes"][node]["value"] for node in NODES)
        return max(abs(value - truth) for value, truth in zip(values, self.truth[row["name"]]))

    def covers(self, row: Json) -> bool:
        nodes = (row["nodes"][node] for node in NODES)
        return all(
            n["low"] <= truth <= n["high"] for n, truth in zip(nodes, self.truth[row["name"]])
        )


def rows_of(path: Path, *options: str) -> dict[str, Json]:
    return rows(report(path, *options))


def margin(row: Json, node: str = "backend_bound") -> float:
    return (row["nodes"][node]["high"] - row["nodes"][node]["low"]) / 2
