"""Reads and evaluates the vendors' files, sharing nothing with the program's own readers."""

import functools
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tests.harness import Json

Encoding = tuple[int, int]  # config and config1
Counts = Callable[[Encoding], float]

INTEL_FIELDS = {
    "EventCode": 0,
    "UMask": 8,
    "EdgeDetect": 18,
    "AnyThread": 21,
    "Invert": 23,
    "CounterMask": 24,
    "Equal": 36,
    "UMaskExt": 40,
}
INTEL_SUFFIXES = {"c": (24, 0xFF), "e": (18, 1), "i": (23, 1), "eq": (36, 1), "u": (8, 0xFF)}
METRICS_REGISTER = (
    "RETIRING BAD_SPECULATION FRONTEND_BOUND BACKEND_BOUND "
    "HEAVY_OPERATIONS BRANCH_MISPREDICTS FETCH_LATENCY MEMORY_BOUND"
).split()


class Unavailable(Exception):
    """A formula needs something that a core's counters do not give."""


@functools.cache
def load(path: Path) -> Any:
    return json.loads(path.read_text())


@functools.cache
def _compiled(formula: str) -> Any:
    python = re.sub(r"([<>]) =", r"\1=", formula)
    python = re.sub(r"\|+", " or ", re.sub(r"&+", " and ", python))
    return compile(python.replace("#NA", "NA").strip(), "formula", "eval")


class _Names(dict[str, Any]):
    def __init__(self, look_up: Callable[[str], float]) -> None:
        super().__init__(min=min, max=max, d_ratio=lambda a, b: a / b if b else 0)
        self.look_up = look_up

    def __missing__(self, name: str) -> float:
        return self.look_up(name)


def calculate(formula: str, look_up: Callable[[str], float]) -> float:
    """The vendors' grammars are Python's, but for a few operators."""
    return float(eval(_compiled(formula), {"__builtins__": {}}, _Names(look_up)))


@functools.cache
def intel_events(path: Path) -> dict[str, Json]:
    return {event["EventName"].upper(): event for event in load(path)["Events"]}


def intel_encoding(events: Mapping[str, Json], name: str) -> Encoding:
    base, *suffixes = name.split(":")
    if base.startswith("PERF_METRICS."):
        return 0x8000 + 0x100 * METRICS_REGISTER.index(base.split(".")[1]), 0
    if base not in events:
        raise Unavailable(name)

    def field(key: str) -> int:
        return int(events[base].get(key, "0").split(",")[0], 0)

    config = sum(field(key) << shift for key, shift in INTEL_FIELDS.items())
    config1 = field("MSRValue")
    for suffix in suffixes:
        if parts := re.fullmatch(r"(c|e|i|eq|u)(\d+|0x\w+)", suffix):
            shift, mask = INTEL_SUFFIXES[parts[1]]
            config = config & ~(mask << shift) | int(parts[2], 0) << shift
        elif suffix.startswith("ocr_msr_val="):
            config1 = int(suffix.split("=")[1], 0)
        elif suffix != "perf_metrics":
            raise Unavailable(name)
    return config, config1


def intel_id(name: str) -> str:
    return name.lower().replace("ifetch_", "fetch_")


def intel_tree(path: Path) -> dict[str, Json]:
    return {
        intel_id(metric["MetricName"]): metric
        for metric in load(path)["Metrics"]
        if metric["Category"] == "TMA"
        and not metric["MetricName"].startswith(("Info_", "Bottleneck_"))
    }


def intel_value(metric: Json, events: Mapping[str, Json], counts: Counts, smt: bool) -> float:
    operands = {entry["Alias"]: entry["Name"] for entry in metric["Events"] + metric["Constants"]}
    constants = {"HYPERTHREADING_ON": int(smt), "THREADS_PER_CORE": 1 + smt, "20": 20}

    def look_up(alias: str) -> float:
        name = operands.get(alias, alias)
        return constants[name] if name in constants else counts(intel_encoding(events, name))

    return calculate(metric["Formula"], look_up)


def intel_flagged(metric: Json, by_legacy_name: Mapping[str, float]) -> bool:
    threshold = metric.get("Threshold", {})
    if not threshold.get("Formula"):
        return False
    aliases = {entry["Alias"]: entry["Value"] for entry in threshold.get("ThresholdMetrics", [])}
    formula = re.sub(
        r"metric_\S+", lambda name: repr(by_legacy_name[name[0]] / 100), threshold["Formula"]
    )
    return bool(calculate(formula, lambda alias: by_legacy_name[aliases[alias]]))


def linux_entries(folder: Path, *shared_files: Path) -> list[Json]:
    """The events and metrics of one CPU in Linux's tables, with what they import filled in."""
    standard = {
        entry.get("EventName", entry.get("MetricName", "")).lower(): entry
        for path in shared_files
        for entry in load(path)
    }
    own = [entry for path in sorted(folder.glob("*.json")) for entry in load(path)]
    imported = [
        {**standard.get(entry.get("ArchStdEvent", "").lower(), {}), **entry} for entry in own
    ]
    return [entry for entry in standard.values() if "EventName" in entry] + imported


def amd_config(entry: Json) -> int:
    code = int(entry["EventCode"], 0)
    return code & 0xFF | int(entry.get("UMask", "0"), 0) << 8 | code >> 8 << 32


def linux_value(
    name: str,
    formulas: Mapping[str, str],
    event_count: Callable[[str, int], float],
    literals: Mapping[str, float],
) -> float:
    """`event_count` takes an event's name or number, and a counter mask."""
    operands: dict[str, str] = {}

    def placeholder(found: re.Match[str]) -> str:
        if found[0] in ("if", "else", "min", "max", "d_ratio"):
            return found[0]
        key = f"x{len(operands)}"
        operands[key] = found[0]
        return key

    def look_up(key: str) -> float:
        operand = operands[key]
        if operand in formulas:
            return linux_value(operand, formulas, event_count, literals)
        if operand.startswith("#"):
            return literals[operand]
        event, _, mask = operand.strip("@").split("@")[-1].replace("\\", "").partition(",cmask=")
        return event_count(event.removeprefix("event="), int(mask or "0", 0))

    pattern = r"\w+@[^@]*@|(?<![\w.])#?[a-z_][\w.]*"
    return calculate(re.sub(pattern, placeholder, formulas[name]), look_up)
