"""CSV and Markdown hold the JSON's numbers and marks, and names stay text."""

import csv
import gzip
import html
import io
import re
from pathlib import Path

import pytest

from fixtures.perfdata import SOFTWARE, Event, Group, Recording
from fixtures.simulator import Behaviour, Function, Method, Phase, Program, example, simulate
from tests.harness import Word, report, tdreport


def read_csv(*arguments: Word) -> list[dict[str, str]]:
    headings, *lines = csv.reader(io.StringIO(tdreport(*arguments, "--format", "csv").stdout))
    assert len(set(headings)) == len(headings)
    return [dict(zip(headings, line, strict=True)) for line in lines]


def markdown_table(text: str, title: str) -> list[dict[str, str]]:
    section = text.split(f"## {title}")[1].split("\n\n")[1]
    headings, _, *lines = [
        [
            html.unescape(re.sub(r"\\(.)", r"\1", cell)).strip()
            for cell in re.split(r"(?<!\\)\|", line)[1:-1]
        ]
        for line in section.splitlines()
    ]
    return [dict(zip(headings, line, strict=True)) for line in lines]


def test_csv_is_the_json(recording: Path) -> None:
    rows = [(core, row) for core in report(recording)["cores"] for row in core["rows"]]
    for line, (core, row) in zip(read_csv(recording), rows, strict=True):
        assert line["name"].removeprefix("'") == row["name"]
        assert line["name"][0] not in "=+-@"
        assert (line["pmu"], line["quality"], line["simulated"]) == (
            core["pmu"],
            row["quality"],
            "true",
        )
        assert (line["bound"] or None, float(line["share"])) == (row["bound"], row["share"])
        assert {event: int(line[event]) for event in row["counts"]} == row["counts"]
        assert {name: float(line[name]) for name in row["metrics"]} == pytest.approx(
            row["metrics"], abs=1e-4
        )
        for name, node in row["nodes"].items():
            shown = [float(line[name + end]) for end in ("", "_low", "_high")]
            assert shown == [node["value"], node["low"], node["high"]]
            assert (line[name + "_flagged"] == "true") == node["flagged"]


def test_csv_of_a_comparison(recordings: dict[str, Path]) -> None:
    arguments = ["compare", recordings["example"], recordings["tuned"], "--labels", "=a,@b"]
    lines = {(x["run"], x["name"] or None, x["quantity"]): x for x in read_csv(*arguments)}
    changes = report(*arguments)["changes"]
    assert changes
    for change in changes:
        line = lines["'@b", change["name"], change["node"]]
        assert float(line["delta"]) == change["delta"]
        assert (line["significant"] == "true") == change["significant"]


def test_markdown_is_the_json(recordings: dict[str, Path]) -> None:
    core = report(recordings["five"], "--top", 40)["cores"][0]
    text = tdreport(recordings["five"], "--top", 40, "--format", "md").stdout
    assert "(simulated)" in text and any(row["quality"] == "thin" for row in core["rows"])
    for title, level in ("Hottest", 1), ("Level 2", 2):
        *lines, rest, whole = markdown_table(text, title)
        assert len({line["Function"] for line in lines}) == 40 and "more" in rest["Function"]
        for line, row in zip([*lines, whole], [*core["rows"], core["total"]], strict=True):
            assert ("†" in line["Function"]) == (row["quality"] == "thin")
            for name, node in row["nodes"].items():
                if core["quantities"][name]["level"] == level:
                    cell = line[core["quantities"][name]["title"]]
                    assert float(cell.rstrip("*")) == pytest.approx(node["value"], abs=0.051)
                    assert cell.endswith("*") == node["flagged"]


def test_markdown_keeps_names_as_text(recordings: dict[str, Path]) -> None:
    text = tdreport(recordings["hostile"], "--format", "md").stdout
    assert not re.search(r"<|(?<!\\)[`\[$]", text)
    shown = [line["Function"].rstrip("†‡") for line in markdown_table(text, "Hottest")]
    for row in report(recordings["hostile"])["cores"][0]["rows"]:
        assert row["name"] in shown or len(row["name"]) > 100


def test_markdown_of_a_comparison_has_runs_across(recordings: dict[str, Path]) -> None:
    arguments = ["compare", recordings["example"], recordings["tuned"], "--labels", "x1,x2"]
    parsed = report(*arguments)
    name = "hydro::CsrMatrix<double>::multiply"
    text = tdreport(*arguments, "--function", name, "--format", "md").stdout
    lines = {line["Measure"]: line for line in markdown_table(text, html.escape(name))}
    quantities = parsed["runs"][0]["cores"][0]["quantities"]
    changes = [
        c for c in parsed["changes"] if c["name"] == name and quantities[c["node"]]["level"] <= 2
    ]
    assert {change["significant"] for change in changes} == {True, False}
    for change in changes:
        line = lines[quantities[change["node"]]["title"]]
        assert float(line["x2"].rstrip("*")) == pytest.approx(change["value"], abs=0.051)
        assert float(line["Δ"].removesuffix("~")) == pytest.approx(change["delta"], abs=0.051)
        assert line["Δ"].endswith("~") != change["significant"]


@pytest.mark.parametrize(
    "form, label",
    [
        ("text", "≈Bad speculation"),
        ("md", "≈Bad speculation"),
        ("tex", r"$\approx$Bad speculation"),
        ("html", "≈Bad speculation"),
        ("csv", "bad_speculation_estimate"),
        ("json", '"estimate":true'),
    ],
)
def test_estimates_are_labelled(tmp_path: Path, form: str, label: str) -> None:
    counts = {"cycles": 9000, "op_retired": 9000, "inst_retired": 8000, "inst_spec": 9500}
    lines = [f"{count},,{event},100,100.00,,\n" for event, count in counts.items()]
    (tmp_path / "stat.csv").write_text("".join(lines))
    text = tdreport(tmp_path / "stat.csv", "--model", "thunderx2", "--format", form).stdout
    assert label in text and "estimate" in text


def test_merged_recordings_show_their_spread_and_outliers(tmp_path: Path) -> None:
    files = [tmp_path / f"{name}.data" for name in [*"abcde", "tuned"]]
    for seed, file in enumerate(files):
        program = example(pressure=0.05) if file.stem == "tuned" else example()
        simulate(file, program, "sapphirerapids", Method(level=2), 2000, seed)
    core = report(*files)["cores"][0]
    assert [rank["name"] for rank in core["ranks"] if rank["outlier"]] == ["tuned.data"]
    text = tdreport(*files, "--format", "md").stdout
    lines = {line["Measure"]: line for line in markdown_table(text, "Useful work across 6")}
    shown = [float(lines["Back-end bound"][end]) for end in ("Least", "Median", "Most")]
    assert shown == pytest.approx(list(core["spread"]["backend_bound"].values()), abs=0.051)
    assert "- recording 6: " in text


def test_advice_is_given_once(tmp_path: Path) -> None:
    functions = [Function(name, 1, Behaviour(dram_bound=1e3)) for name in "fgh"]
    simulate(tmp_path / "perf.data", Program("app", [Phase(functions)]), windows=900)
    findings = report(tmp_path / "perf.data")["cores"][0]["findings"]
    (advice,) = {finding["advice"] for finding in findings}
    text = " ".join(tdreport(tmp_path / "perf.data").stdout.split())
    assert len(findings) == 3 and text.count(advice) == 1


def test_pprof_has_time_asleep_in_nanoseconds(tmp_path: Path) -> None:
    written = Recording([Group([Event("offcpu-time", SOFTWARE, 10, period=1)], read=False)])
    written.sample(0x1000, [5])
    written.write(tmp_path / "perf.data")
    tdreport(tmp_path / "perf.data", "-o", tmp_path / "out.pb.gz")
    assert b"nanoseconds" in gzip.decompress((tmp_path / "out.pb.gz").read_bytes())
