"""The HTML report's text and data. test_page.py opens it in browsers."""

import re
from pathlib import Path

import pytest

from fixtures.simulator import Method, example, simulate, zipf
from tests.harness import Json, Word, page_data, report, rows, tdreport
from tests.parallel.team import MS, Team
from tests.tables.page_inputs import many_stacks, phases, spin
from tests.tables.page_values import values_of


def data_of(*arguments: Word) -> Json:
    return page_data(tdreport(*arguments, "--format", "html").stdout)


def test_one_file_with_no_address_or_directory(recording: Path) -> None:
    text = tdreport(recording, "--format", "html").stdout
    assert "default-src 'none'" in text and "unsafe-" not in text
    assert text.count("<script") == 2 and not re.search(r"<(img|link|iframe)", text)
    assert str(recording.parent) not in text and "(simulated)" in text


def test_the_page_holds_the_jsons_numbers(recording: Path) -> None:
    for view, core in zip(data_of(recording)["views"], report(recording)["cores"], strict=True):
        for shown, row in zip(view["rows"], core["rows"], strict=True):
            assert shown["name"] == row["name"]
            for name, node in row["nodes"].items():
                value = values_of(view, shown)[name]
                expected = [node[key] for key in ("value", "low", "high")]
                assert [float(text) for text in value[:3]] == pytest.approx(expected, abs=0.051)
                assert bool(value.flagged) == node["flagged"]


def test_source_only_when_asked_for_and_only_near_hot_lines(tmp_path: Path) -> None:
    spinner = spin(tmp_path)
    assert "the hot line" not in tdreport(spinner, "--format", "html").stdout
    text = tdreport(spinner, "--source", "--format", "html").stdout
    assert "the hot line" in text
    assert "far from any" not in text and str(spinner.parent) not in text


@pytest.mark.parametrize("name", ["example", "five", "hybrid"])
def test_formulas_define_only_the_terms_that_they_use(
    recordings: dict[str, Path], name: str
) -> None:
    formulas = [q["formula"] for v in data_of(recordings[name])["views"] for q in v["quantities"]]
    assert any(", where " in formula for formula in formulas)
    for formula in formulas:
        for term in re.findall(r"(?:, where|;) (\S+) = ", formula):
            assert re.findall(r"[\w.:]+", formula).count(term) > 1, formula


def weights_in(view: Json, first: int, end: int) -> dict[str, int]:
    pairs = zip(view["rows"], view["ranges"]["rows"], strict=True)
    return {row["name"]: sum(steps[first:end]) for row, steps in pairs if any(steps[first:end])}


@pytest.mark.parametrize(
    "options", [[], ["--children"], ["--by", "dso"], ["--by", "thread"], ["--raw"]], ids=str
)
def test_a_range_agrees_with_the_time_filter(
    recordings: dict[str, Path], options: list[str]
) -> None:
    (view,) = data_of(recordings["example"], *options)["views"]
    ranges, compared = view["ranges"], 0
    for first, end in (0, 3), (2, 9):
        start, stop = (
            100 * step * ranges["stepSeconds"] / view["timeline"]["seconds"]
            for step in (first, end)
        )
        parsed = report(recordings["example"], *options, "--time", f"{start:.6f}%-{stop:.6f}%")
        weights, whole = weights_in(view, first, end), sum(ranges["all"][first:end])
        assert {name: 100 * weight / whole for name, weight in weights.items()} == pytest.approx(
            {name: row["share"] for name, row in rows(parsed).items()}, abs=0.001
        )
        for place, figures in ranges["figures"][f"{first}-{end}"]["rows"].items():
            row = rows(parsed)[view["rows"][int(place)]["name"]]
            assert figures["samples"] == f"{row['samples']:,}"
            for name, node in row["nodes"].items() if not figures["marks"] else ():
                assert float(values_of(view, figures)[name].text) == pytest.approx(
                    node["value"], abs=1
                )
                compared += 1
    assert compared > 10 or options == ["--raw"]


def test_a_range_has_the_verdict_of_its_own_time(tmp_path: Path) -> None:
    (view,) = data_of(phases(tmp_path))["views"]
    last = len(view["ranges"]["all"])
    early, late = (view["ranges"]["figures"][key] for key in ("0-3", f"{last - 3}-{last}"))
    assert view["rows"][0]["name"] == "shared"
    assert early["rows"]["0"]["verdict"] == "Memory bound"
    assert late["rows"]["0"]["verdict"] == "Branch mispredicts"


def test_the_timeline_holds_the_jsons_slices(recordings: dict[str, Path]) -> None:
    chart = data_of(recordings["five"])["views"][0]["timeline"]
    core = report(recordings["five"], "--chart", "timeline")["cores"][0]
    ids = {quantity["title"]: id for id, quantity in core["quantities"].items()}
    slices = core["timeline"]["lanes"][0]["slices"]
    assert len(slices) > 20 and len(chart["parts"]) >= 4
    for shown, expected in zip(chart["lanes"][0]["slices"], slices, strict=True):
        values = [expected["nodes"][ids[part["title"]]]["value"] for part in chart["parts"]]
        assert shown[4::2] == pytest.approx(values, abs=0.051)


def test_a_range_tells_waiting_from_work(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(["main;solve"] * 1000, ["main;solve"] * 500 + ["GOMP_parallel;barrier"] * 500)
    (view,) = data_of(team.done(), "--by", "thread")["views"]
    ranges = view["ranges"]
    assert sum(ranges["all"]) == 2000 * MS and sum(ranges["total"]) == 1500 * MS
    for key, verdicts in ("0-4", {""}), ("10-14", {"", "Waiting in OpenMP"}):
        assert {row["verdict"] for row in ranges["figures"][key]["rows"].values()} == verdicts


def test_steps_add_up_in_merges_and_repeats(tmp_path: Path) -> None:
    files = [tmp_path / f"{seed}.data" for seed in range(3)]
    for seed, path in enumerate(files):
        simulate(path, example(), "zen4", Method(level=1), 300 << seed, seed)
    for arguments in files, ["compare", *files, "--labels", "a,b,b"]:
        view = data_of(*arguments)["views"][-1]
        whole = view["frames"][2]
        assert sum(view["ranges"]["all"]) == whole
        shares = [100 * sum(steps) / whole for steps in view["ranges"]["rows"]]
        assert shares == pytest.approx([row.get("share", 0) for row in view["rows"]])
        for place, steps in view["ranges"]["frames"].items():
            assert sum(steps) == view["frames"][4 * int(place) + 2]


def test_a_page_adds_nothing_to_a_saved_profile(
    recordings: dict[str, Path], tmp_path: Path
) -> None:
    tdreport(recordings["example"], "-o", tmp_path / "alone.tdp")
    tdreport(recordings["example"], "-o", tmp_path / "both.tdp", "-o", tmp_path / "both.html")
    assert (tmp_path / "alone.tdp").read_bytes() == (tmp_path / "both.tdp").read_bytes()


def test_ranges_do_not_grow_with_the_stacks(tmp_path: Path) -> None:
    (view,) = data_of(many_stacks(tmp_path, 30_000))["views"]
    assert len(view["frames"]) > 4 * 60_000
    assert view["ranges"]["lacksFrames"] and 0 < len(view["ranges"]["frames"]) <= 10_000
    for figures in view["ranges"]["figures"].values():
        assert len(figures["rows"]) <= 50 and 0 < len(figures["frames"]) <= 50


def test_repeats_have_the_counts_and_the_rate_of_one(tmp_path: Path) -> None:
    files = [tmp_path / f"{seed}.data" for seed in range(3)]
    for seed, path in enumerate(files):
        simulate(path, zipf(1), "plain", Method(), 500, seed)
    views = data_of("compare", *files, "--labels", "a,b,b")["views"]
    counts = [int(view["total"]["counts"][0].replace(",", "")) for view in views]
    rates = [lane["slices"][5][0] for view in views for lane in view["timeline"]["lanes"]]
    assert counts[1] == pytest.approx(counts[0], rel=0.1)
    assert rates == pytest.approx([rates[0]] * 4, rel=0.1)  # two runs, and the threads of b


def test_many_runs_have_no_ranges(recordings: dict[str, Path]) -> None:
    labels = ",".join(map(str, range(17)))
    views = data_of("compare", *[recordings["plain"]] * 17, "--labels", labels)["views"]
    assert len(views) == 17 and all("too many" in view["ranges"] for view in views)
