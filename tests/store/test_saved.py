"""Saved profiles stand in for their recordings."""

import itertools
import re
import shutil
from pathlib import Path

import pytest

from fixtures.simulator import Method, example, simulate, zipf
from tests.harness import BUILD, perf_record, report, rows, shared, tdreport
from tests.store import saved
from tests.store.recordings import record

_FORMATS = ["json", "csv", "md", "tex", "folded", "svg", "html", "pb.gz"]
_OPTIONS = [
    ["--by", "dso"],
    ["--by", "process"],
    ["--by", "thread"],
    ["--by", "cpu"],
    ["--by", "file"],
    ["--by", "line"],
    ["--by", "total"],
    ["--children"],
    ["--raw"],
    ["--chart", "timeline"],
]
_SIMULATIONS = {
    "leader": (example(threads=3), "sapphirerapids", Method(level=3)),
    "events": (example(), "zen4", Method(sampling="events")),
    "hybrid": (example(threads=2), "alderlake", Method()),
    "troubled": (
        zipf(20, run=0.3, names="hostile", stacks=60),
        "neoverse-v2",
        Method(groups=2, idle=0.2, switch_records=True, throttle=0.05, loss=0.05),
    ),
}


def outputs(source: Path, folder: Path, formats: list[str], options: list[str]) -> list[bytes]:
    folder.mkdir(exist_ok=True)
    paths = [folder / f"report.{extension}" for extension in formats]
    tdreport(source, *options, *(word for path in paths for word in ("-o", path)))
    # A page's listings come from the binaries, and its ranges of time from the recording.
    unsaved = re.compile(
        rb'<template .*?</template>\n|"listing": ?\d+, ?|"ranges":.*?(?="sources":)', re.DOTALL
    )
    return [unsaved.sub(b"", path.read_bytes()) for path in paths]


def every_report(source: Path, folder: Path) -> list[list[bytes]]:
    others = [outputs(source, folder, ["json"], options) for options in _OPTIONS]
    return [outputs(source, folder, _FORMATS, []), *others]


@pytest.mark.parametrize("case", _SIMULATIONS)
def test_every_report_is_the_same_without_the_binaries(tmp_path: Path, case: str) -> None:
    data, profile = tmp_path / "job" / "run.data", tmp_path / "run.tdp"
    data.parent.mkdir()
    simulate(data, *_SIMULATIONS[case], windows=1500)
    expected = every_report(data, tmp_path / "reports")
    tdreport(data, "-o", profile)
    shutil.rmtree(data.parent)
    assert every_report(profile, tmp_path / "reports") == expected
    tdreport(profile, "-o", tmp_path / "again.tdp")
    assert (tmp_path / "again.tdp").read_bytes() == profile.read_bytes()


def test_real_recordings_survive_saving(tmp_path: Path) -> None:
    for data in [*shared("corpus").glob("*.data"), *shared("emulated").glob("*.data")]:
        tdreport(data, "-o", tmp_path / "run.tdp")
        assert report(tmp_path / "run.tdp") == report(data), data


def test_lines_are_kept_unasked_and_outlive_the_program(tmp_path: Path) -> None:
    program = Path(shutil.copy(BUILD / "fixtures" / "examples" / "sha-x2", tmp_path))
    data = perf_record(tmp_path / "run.data", "-N", "-g", "-e", "cpu-clock:u", program, 20000)
    expected = [report(data, "--by", by) for by in ("file", "line")]
    tdreport(data, "-o", tmp_path / "run.tdp")
    program.unlink()
    assert [report(tmp_path / "run.tdp", "--by", by) for by in ("file", "line")] == expected
    assert sum(name.startswith("sha") and ":" in name for name in rows(expected[1])) > 3
    with_callees = tdreport(tmp_path / "run.tdp", "--by", "line", "--children", status=1)
    assert "save it again" in with_callees.stderr


def test_lines_and_inlined_functions_are_kept_when_asked_for(tmp_path: Path) -> None:
    program = BUILD / "fixtures" / "examples" / "sha-x2"
    data = perf_record(tmp_path / "run.data", "-g", "-e", "cpu-clock:u", program, 20000)
    tdreport(data, "--inline", "--children", "--by", "line", "-o", tmp_path / "run.tdp")
    for by, callees in itertools.product(["function", "file", "line"], [[], ["--children"]]):
        options = ["--inline", "--by", by, *callees]
        assert report(tmp_path / "run.tdp", *options) == report(data, *options)
    assert "mix" in rows(report(tmp_path / "run.tdp"))


@pytest.fixture
def profile(tmp_path: Path) -> Path:
    tdreport(record(tmp_path / "run.data"), "-o", tmp_path / "run.tdp")
    return tmp_path / "run.tdp"


def test_a_model_applies_afterwards(tmp_path: Path) -> None:
    simulate(tmp_path / "run.data", example(), windows=1000)
    tdreport(tmp_path / "run.data", "--model", "generic", "-o", tmp_path / "run.tdp")
    later = report(tmp_path / "run.tdp", "--model", "emeraldrapids")
    assert later == report(tmp_path / "run.data", "--model", "emeraldrapids")
    assert "memory_bound" in later["cores"][0]["total"]["nodes"]


@pytest.mark.parametrize("options", [["--inline"], ["--cpu", "0"], ["--time", "0%-10%"]])
def test_an_option_that_needs_more_says_so(profile: Path, options: list[str]) -> None:
    assert options[0] in tdreport(profile, *options, status=1).stderr


def refusal(profile: Path) -> str:
    (line,) = tdreport(profile, status=1).stderr.splitlines()
    assert profile.name in line
    return line


def test_unknown_sections_are_ignored(profile: Path) -> None:
    expected = report(profile)
    assert (
        report(saved.rewrite(profile, {"news": b"?", **saved.bodies(profile), "": b""})) == expected
    )


def test_a_newer_format_is_named(profile: Path) -> None:
    assert "is of format 3, which needs a newer" in refusal(
        saved.rewrite(profile, saved.bodies(profile), version=3)
    )


def test_damage_is_named(profile: Path) -> None:
    whole, bodies = profile.read_bytes(), saved.bodies(profile)
    for content, words in [
        (whole[: len(whole) // 2], "cut short"),
        (whole[:200] + bytes([whole[200] ^ 1]) + whole[201:], "checksum"),
        (whole + whole, "more bytes follow"),
        (whole.replace(b"\r\n", b"\n"), "text mode"),
    ]:
        profile.write_bytes(content)
        assert words in refusal(profile)
    assert 'section "counts by function", at offset' in refusal(
        saved.rewrite(profile, {**bodies, "counts by function": bodies["texts"]})
    )
    del bodies["texts"]
    assert 'lacks section "texts"' in refusal(saved.rewrite(profile, bodies))


def test_a_huge_claimed_size_is_not_allocated(profile: Path) -> None:
    one_segment_of_a_terabyte = (
        b"\x28\xb5\x2f\xfd\xe0" + (1 << 40).to_bytes(8, "little") + b"\1\0\0"
    )
    bodies = {**saved.bodies(profile), "texts": one_segment_of_a_terabyte}
    assert "likely size" in refusal(saved.rewrite(profile, bodies))
