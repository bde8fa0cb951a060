"""Puts events and counts straight to the binder, through bind_counts.c."""

import json
from collections.abc import Sequence
from typing import Any

from tests.harness import BUILD, WRAPPER, Json, run

HARDWARE, CACHE, CORE, SOFTWARE, TRACEPOINT, OTHER_PMU, NAME_ONLY = range(7)
SELF_SAMPLING, LEADER, COUNTING = range(3)
SMT_UNKNOWN, SMT_OFF, SMT_ON = range(3)


def ask(requests: Sequence[Json]) -> list[Json]:
    lines = "\n".join(json.dumps(request) for request in requests)
    output = run(*WRAPPER, BUILD / "tests" / "models" / "bind-counts", input=lines).stdout
    answers = [json.loads(line) for line in output.splitlines()]
    assert len(answers) == len(requests)
    return answers


def raw(config: int, count: float | None, **fields: Any) -> Json:
    """A count of None means that the event was never read."""
    return {"name": f"r{config:x}", "kind": CORE, "config": config, "count": count, **fields}


def generic(config: int, count: float, **fields: Any) -> Json:
    return raw(config, count, **{"kind": HARDWARE, **fields})


def named(name: str, count: float) -> Json:
    """As a line of perf stat's text gives it."""
    return {"name": name, "kind": NAME_ONLY, "method": COUNTING, "count": count}


def request(*groups: Json | Sequence[Json], **machine: Any) -> Json:
    """A list is a group, and an event by itself stands alone."""
    events: list[Json] = []
    for group in groups:
        members = [group] if isinstance(group, dict) else group
        method = SELF_SAMPLING if isinstance(group, dict) else LEADER
        leader = len(events)
        events += [{"group": leader, "method": method, **event} for event in members]
    return {"events": events, "smt": SMT_OFF, **machine}


def bind(*groups: Json | Sequence[Json], **machine: Any) -> Json:
    return ask([request(*groups, **machine)])[0]


def values(answer: Json, core: int = 0) -> dict[str, float]:
    assert "error" not in answer, answer["error"]
    return {name: q["value"] for name, q in answer["cores"][core]["quantities"].items()}


def nodes(answer: Json, core: int = 0) -> dict[str, float]:
    found = values(answer, core)
    return {
        name: found[name] for name, q in answer["cores"][core]["quantities"].items() if q["level"]
    }
