"""Real counts, through a perf.data file, against the percentages that their publishers printed."""

import json
from pathlib import Path

import pytest

from fixtures.perfdata import RAW, Event, Group, Machine, Recording
from tests.harness import Json, notices, report, shared, tdreport
from tests.models.binder import ask

WINDOWS = 4


def cases() -> list[Json]:
    return list(json.loads(shared("published-counts.json").read_text()))


def header_cpuid(cpuid: str) -> str:
    if cpuid.startswith("0x"):
        return cpuid
    vendor, family, model, stepping = cpuid.split("-")
    return f"{vendor},{family},{int(model, 16)},{int(stepping, 16)}"


def write(case: Json, path: Path, bare: bool) -> Path:
    """A bare file has the CPUID alone: no topology, no PMU mappings, and type 4 throughout."""
    pmu = case["events"][0]["name"].split("/")[0] if "/" in case["events"][0]["name"] else "cpu"
    pmus = {"cpu_core": RAW, "cpu_atom": 10} if pmu.startswith("cpu_") else {"cpu": RAW}
    machine = Machine(
        cpuid=header_cpuid(case["cpuid"]),
        arch=None if bare else "aarch64" if case["cpuid"].startswith("0x") else "x86_64",
        threads_per_core=None if bare else 1 + case["smt"],
        pmus={} if bare else pmus,
    )
    events = [
        Event(
            event["name"] if bare else f"r{event['config'][2:]}",
            RAW if bare else pmus[pmu],
            int(event["config"], 16),
            period=1000 * (index == 0),
        )
        for index, event in enumerate(case["events"])
    ]
    recording = Recording([Group(events)], machine)
    for _ in range(WINDOWS):
        recording.sample(0x401000, [event["count"] for event in case["events"]])
    recording.write(path)
    return path


def check(case: Json, parsed: Json) -> None:
    (core,) = parsed["cores"]
    found = {name: node["value"] for name, node in core["total"]["nodes"].items()}
    for name, published in case["published"].items():
        assert found.get(name) == pytest.approx(published, abs=case["tolerance"]), (
            case["id"],
            name,
        )
    assert not {"unknown-cpu", "no-topdown-events", "out-of-range"} & set(notices(parsed))


@pytest.mark.parametrize("bare", [False, True])
def test_recordings(tmp_path: Path, bare: bool) -> None:
    assert len(cases()) >= 20
    for case in cases():
        check(case, report(write(case, tmp_path / f"{case['id']}.data", bare)))


def test_perf_stat_text(tmp_path: Path) -> None:
    for case in cases():
        path = tmp_path / f"{case['id']}.csv"
        path.write_text(
            "".join(f"{e['count']};;{e['name']};1000;100.00;;\n" for e in case["events"])
        )
        smt = f"smt={int(case['smt'])}"
        check(case, report(path, "--model", case["cpuid"], "--set", smt))


def test_nodes_claim_published_counts_only_where_there_are_some(tmp_path: Path) -> None:
    tested: set[tuple[str, str]] = set()
    for case in cases():
        model = report(write(case, tmp_path / "perf.data", bare=True))["cores"][0]["model"]
        # The cortex model is N1's under another name.
        names = [model, "neoverse-n1"] if model == "cortex" else [model]
        tested |= {(name, node) for name in names for node in case["published"]}
    models = tdreport("models", "--list").stdout.split()
    claimed = {
        (model, node)
        for model, listed in zip(models, ask([{"list": model} for model in models]))
        for node, words in listed["checked"].items()
        if "published counts" in words
    }
    assert claimed == tested
    lines = tdreport("models").stdout.split("\n\n")[0].splitlines()
    assert {line.split()[0] for line in lines if "published" in line} == {m for m, _ in tested}
