"""What saved profiles hold, as a reader that follows the manual finds it."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from fixtures.simulator import Method, example, simulate
from tests.harness import BUILD, perf_record, report, rows, run, shared, tdreport
from tests.store import saved
from tests.store.recordings import record, solver


def save(data: Path, output: Path) -> saved.Profile:
    tdreport(data, "-o", output)
    return saved.Profile(output)


def test_the_documented_format_is_the_real_one(tmp_path: Path) -> None:
    data = record(tmp_path / "run.data")
    profile, parsed = save(data, tmp_path / "run.tdp"), report(data)
    summary = profile.tables("summary")
    totals = zip(summary["events"], summary["event sums"])
    assert [(event["name"], sums["total"]) for event, sums in totals] == [
        (event["name"], event["total"]) for event in parsed["events"]
    ]
    assert {
        path[0]["symbol"]: (sums["samples"], sums["counts"])
        for path, sums in profile.counts("function")
    } == {name: (row["samples"], [*row["counts"].values()]) for name, row in rows(parsed).items()}


def test_locations_are_those_of_perf(tmp_path: Path) -> None:
    program = Path(shutil.copy(BUILD / "fixtures" / "examples" / "sha-x2", tmp_path))
    data = perf_record(tmp_path / "run.data", "-e", "cpu-clock:u", program, 20000)
    script = run("perf", "script", "-i", data, "-F", "ip,dso", "--show-mmap-events").stdout
    name = re.escape(str(program))
    ((start, offset),) = re.findall(rf"\[(0x\w+)\(\w+\) @ (\w+) .*r-xp {name}", script)
    expected = Counter(
        int(address, 16) - int(start, 16) + int(offset, 16)
        for address in re.findall(rf"^ *(\w+) \({name}\)", script, re.MULTILINE)
    )
    (build_id,) = re.findall(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)
    found = save(data, tmp_path / "run.tdp").counts("function/location")
    assert len(expected) > 10 and expected == {
        place["offset"]: sums["samples"]
        for (_, place), sums in found
        if place.get("build-id") == build_id
    }


def test_kernel_addresses_stay_out(tmp_path: Path) -> None:
    profile = save(shared("corpus/multi-6events-callgraph.data"), tmp_path / "run.tdp")
    places = [place for (_, place), _ in profile.counts("function/location")]
    assert {place["offset"] for place in places if place["dso"].startswith("[")} == {0}
    assert 0 < max(place["offset"] for place in places) < 2**32


def test_latencies_are_kept_by_level(tmp_path: Path) -> None:
    data, found = shared("corpus/mem-weight-struct.data"), Counter()
    for path, sums in save(data, tmp_path / "run.tdp").counts("function/access/latency"):
        assert path[2]["offset"] <= sums["latency"][0] / sums["samples"][0]
        found[path[1]["kind"]] += sums["latency"][0]
    levels = report(data)["cores"][0]["total"]["memory"]["levels"]
    assert len(found) > 1 and found == {level: sums["latency"] for level, sums in levels.items()}


def test_counts_open_without_the_estimators_sums(tmp_path: Path) -> None:
    data, path = tmp_path / "run.data", tmp_path / "run.tdp"
    simulate(data, solver(run=1), "zen4", Method(level=1), windows=3000)
    sections = save(data, path).sections
    plain = {name: body for name, body in sections.items() if not name.startswith("estimates")}
    assert len(plain) < len(sections)
    found, raw, best = rows(report(saved.rewrite(path, plain))), report(data, "--raw"), report(data)
    for name, row in rows(raw).items():
        assert found[name]["counts"] == row["counts"] and found[name]["quality"] != "ok"
        for node, figures in found[name]["nodes"].items():
            assert figures["value"] == pytest.approx(row["nodes"][node]["value"], abs=0.01)
            assert figures["low"] <= rows(best)[name]["nodes"][node]["value"] <= figures["high"]


def test_unknown_tables_and_columns_are_passed_over(tmp_path: Path) -> None:
    data, path = record(tmp_path / "run.data"), tmp_path / "run.tdp"
    profile = save(data, path)
    content = saved.unpacked(profile.sections["counts by function"])
    new, n_rows = profile.texts.index("cycles"), len(profile.counts("function"))
    column = bytes([new, 0, 1, 1, n_rows, *[7] * n_rows])
    content = bytes([new, n_rows]) + column + b"\0" + content[:-1] + column + b"\0"
    saved.rewrite(path, {**profile.sections, "counts by function": saved.packed(content)})
    assert saved.Profile(path).counts("function")[0][1]["cycles"] == 7
    assert report(path) == report(data)


def test_an_identity_follows_the_samples_and_not_the_name(tmp_path: Path) -> None:
    def identity(data: Path) -> int:
        return save(data, tmp_path / "run.tdp").tables("summary")["recordings"][0]["identity"]

    for seed in (1, 2):
        simulate(tmp_path / f"{seed}.data", example(), windows=100, seed=seed)
        (tmp_path / f"{seed}.csv").write_text(f"{seed},,page-faults,1000,100.00,,\n")
    inputs = [*tmp_path.glob("*.data"), *tmp_path.glob("*.csv")]
    assert len({identity(path) for path in inputs}) == 4
    for path in inputs:
        assert identity(Path(shutil.copy(path, tmp_path / "copy"))) == identity(path)


def test_counts_after_a_sleep_stand_at_their_time(tmp_path: Path) -> None:
    """perf stat says `<not counted>` of the intervals in which the program did not run."""
    values = [5, 6, *["<not counted>"] * 7, 8, 9]
    (tmp_path / "stat.csv").write_text(
        "".join(
            f"{0.1002 * (i + 1):.9f},{value},,page-faults,1000,100.00,,\n"
            for i, value in enumerate(values)
        )
    )
    tdreport(tmp_path / "stat.csv", "-o", tmp_path / "stat.tdp")
    for name in ("stat.csv", "stat.tdp"):
        slices = report(tmp_path / name)["cores"][0]["timeline"]["lanes"][0]["slices"]
        faults = {part["start"]: part["counts"]["page-faults"] for part in slices}
        assert {start: n for start, n in faults.items() if n} == {0: 5, 0.1: 6, 0.9: 8, 1: 9}
