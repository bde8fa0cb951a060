"""A bottleneck is named only where the figures support one."""

import random
from pathlib import Path

import pytest

from fixtures.perfdata import RAW, Event, Group, Machine
from fixtures.simulator import Method, example, simulate
from tests.harness import Json, notices, report, rows, tdreport
from tests.report.scripted import (
    CYCLES,
    PERIOD,
    SAPPHIRE_RAPIDS,
    Script,
    topdown_counts,
    topdown_group,
)

MEMORY_BOUND = (15, 5, 10, 70, 2, 4, 5, 60)
RETIRING = (85, 2, 5, 8, 2, 1, 2, 4)


def analyse(folder: Path, percentages: tuple[float, ...], windows: int = 400) -> Json:
    script = Script(folder, [topdown_group()], SAPPHIRE_RAPIDS)
    script.spend("main;f", windows, topdown_counts(*percentages))
    return report(script.done())


def test_counters_that_count_nothing_give_no_sound_looking_zeros(tmp_path: Path) -> None:
    codes = [0x1000001A0, 0x100001EA0, 0x1000060A0, 0x7AA, 0xC1]
    group = Group([CYCLES, *(Event(f"r{code:x}", RAW, code) for code in codes)])
    script = Script(tmp_path, [group], Machine("AuthenticAMD,25,17,1"))
    script.spend("f", 100, [PERIOD, 0, 0, 0, 0, 0])
    parsed = report(script.done())
    assert set(notices(parsed)) == {"not-counted"}
    assert "r1000060a0" not in notices(parsed)["not-counted"], "no sibling need be running"
    assert set(rows(parsed)["f"]["nodes"]) == {"smt_contention"}
    assert (rows(parsed)["f"]["quality"], rows(parsed)["f"]["bound"]) == ("not-counted", None)


def test_a_recording_without_samples_is_not_said_to_lack_events(tmp_path: Path) -> None:
    parsed = analyse(tmp_path, MEMORY_BOUND, windows=0)
    assert set(notices(parsed)) == {"no-samples"}
    assert parsed["cores"][0]["total"]["nodes"] == {}
    for extension in "txt", "svg", "html", "tex", "tdp":
        tdreport(tmp_path / "perf.data", "-o", tmp_path / f"empty.{extension}")


@pytest.mark.parametrize(
    "percentages,bound",
    [
        (MEMORY_BOUND, "memory_bound"),
        (RETIRING, "light_operations"),
        ((15, 5, 10, 70, 2, 4, 5, 10), "core_bound"),
        ((30, 50, 10, 10, 2, 48, 5, 5), "branch_mispredicts"),
        ((30, 5, 55, 10, 2, 4, 45, 5), "fetch_latency"),
        ((15, 5, 10, 70, 2, 4, 5, 36), "backend_bound"),  # memory and core are too close
        ((15, 4, 40, 41, 2, 2, 30, 35), None),  # so are the front and the back
        ((60, 10, 12, 18, 2, 5, 6, 9), None),  # nothing is past its threshold
        ((45, 5, 10, 40, 15, 2, 5, 35), "memory_bound"),  # heavy operations flag retiring too
    ],
)
def test_bound(tmp_path: Path, percentages: tuple[float, ...], bound: str | None) -> None:
    parsed = analyse(tmp_path, percentages)
    assert (rows(parsed)["f"]["bound"], rows(parsed)["f"]["quality"]) == (bound, "ok")
    assert parsed["cores"][0]["total"]["bound"] == bound
    assert notices(parsed) == {}


def test_a_thin_row_has_figures_but_no_verdict(tmp_path: Path) -> None:
    row = rows(analyse(tmp_path, MEMORY_BOUND, windows=3))["f"]
    assert (row["quality"], row["bound"]) == ("thin", None)
    assert row["nodes"]["memory_bound"]["value"] == pytest.approx(60)


def test_slightly_negative_values_are_clamped(tmp_path: Path) -> None:
    parsed = analyse(tmp_path, (15, 5, 10, 70, 2, 4, 5, 71))
    assert rows(parsed)["f"]["nodes"]["core_bound"]["value"] == 0
    assert notices(parsed) == {}


@pytest.mark.parametrize("front,back", [(3.08, 0.4), (0.9, 0.91)])
def test_impossible_values_get_no_verdict(tmp_path: Path, front: float, back: float) -> None:
    events = [Event("r11", RAW, 0x11, PERIOD), Event("r23", RAW, 0x23), Event("r24", RAW, 0x24)]
    script = Script(tmp_path, [Group(events)], Machine("0x00000000410fd0c0", "aarch64"))
    script.spend("f", 400, [PERIOD, round(front * PERIOD), round(back * PERIOD)])
    parsed = report(script.done())
    row = rows(parsed)["f"]
    assert row["bound"] is None and not any(node["flagged"] for node in row["nodes"].values())
    assert row["nodes"]["frontend_bound"]["value"] == pytest.approx(100 * front)
    assert "out-of-range" in notices(parsed)


def test_blended_rows_point_to_the_nearest_sound_caller(tmp_path: Path) -> None:
    functions = ["main", "phase", "other", "wrapper", "f", "g"]
    script = Script(tmp_path, [topdown_group()], SAPPHIRE_RAPIDS, functions)
    mixed = topdown_counts(*((a + b) / 2 for a, b in zip(MEMORY_BOUND, RETIRING)))
    draw = random.Random(1)
    for _ in range(20):
        for _ in range(200):
            script.spend("main;phase;" + draw.choice(["wrapper;f", "g"]), 1, mixed)
        script.spend("main;other", 200, topdown_counts(30, 50, 10, 10, 2, 48, 5, 5))
    parsed = report(script.done())
    for name in "f", "g":
        row = rows(parsed)[name]
        assert (row["quality"], row["bound"], row["sound_caller"]) == ("blended", None, "phase")
    assert "see phase" in tdreport(script.path).stdout
    assert rows(parsed)["other"]["quality"] == "ok"
    assert "tdreport record" in notices(parsed)["blended"]
    findings = {finding["name"]: finding["text"] for finding in parsed["cores"][0]["findings"]}
    assert set(findings) == {"phase", "other"}
    assert findings["phase"].startswith("phase with its callees (50% of cycles)")


@pytest.mark.parametrize(
    "code, statements",
    [
        (
            "uop-sources",
            "metric uop_source_gap = instructions / cycles\n"
            "unit percent\nadvice Distrust them.\nabove 10",
        ),
        ("out-of-range", "node retiring = 3 * cycles / cycles"),
    ],
)
def test_row_notices_look_at_a_hybrids_second_core(
    tmp_path: Path, code: str, statements: str
) -> None:
    path, model = tmp_path / "perf.data", tmp_path / "little.model"
    simulate(path, example(threads=2), "alderlake", Method(), 1000)
    model.write_text(f"include gracemont\n{statements}\n")
    parsed = report(path, "--model", model)
    assert [core["model"] for core in parsed["cores"]] == ["alderlake", "little"]
    assert code in notices(parsed) and code not in notices(report(path))
