"""The table on a terminal."""

import os
import pty
import re
import subprocess
import unicodedata
from pathlib import Path

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import SOFTWARE, Event, Group, Recording
from tests.harness import PROGRAM, WRAPPER, Word, report, tdreport

LEVEL_1 = ("retiring", "frontend_bound", "bad_speculation", "backend_bound")


def cells(line: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)


def table(columns: int, *arguments: Word) -> str:
    return tdreport(*arguments, env={**os.environ, "COLUMNS": str(columns)}).stdout


def on_terminal(recording: Path, **environment: str) -> str:
    master, slave = pty.openpty()
    settings = {**os.environ, "TERM": "xterm", "COLUMNS": "100", "NO_COLOR": "", **environment}
    output = b""
    with subprocess.Popen([*WRAPPER, PROGRAM, recording], stdout=slave, env=settings):
        os.close(slave)
        with pytest.raises(OSError):  # how Linux says that the other end has closed
            while True:
                output += os.read(master, 65536)
    os.close(master)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("columns", [40, 60, 80, 160])
def test_fits_and_holds_no_controls(recording: Path, columns: int) -> None:
    for line in table(columns, recording, "--level", 3).split("\n"):
        assert cells(line) <= columns, line
        assert not {unicodedata.category(character) for character in line} & {"Cc", "Cf"}


def test_columns_line_up_under_wide_characters(recordings: dict[str, Path]) -> None:
    section = table(100, recordings["hostile"]).split("Hottest")[1].split("\n\n")[0]
    ends = [re.search(r" \d+\.\d ", line) for line in section.splitlines()]
    places = [cells(end.string[: end.end()]) for end in ends if end]
    assert "計算" in section and len(places) >= 13 and len(set(places)) == 1


@pytest.mark.parametrize("columns", [60, 80, 160])
def test_numbers_and_marks_are_the_jsons(recordings: dict[str, Path], columns: int) -> None:
    lines = table(columns, recordings["blended"]).split("Hottest")[1].splitlines()
    rows = report(recordings["blended"])["cores"][0]["rows"][:20]
    assert any(row["quality"] == "blended" for row in rows)
    for row in rows:
        name = row["name"] + {"ok": "", "thin": "†", "blended": "‡", "in-step": "¶"}[row["quality"]]
        line = next(line for line in lines if line.startswith(name + " "))
        shown = re.findall(r"(?<= )(\d+\.\d)(\*?)(?= |$)", line)[1:5]
        nodes = [row["nodes"][node] for node in LEVEL_1]
        assert [float(value) for value, _ in shown] == pytest.approx(
            [n["value"] for n in nodes], abs=0.051
        )
        assert [bool(mark) for _, mark in shown] == [node["flagged"] for node in nodes]


def test_without_top_down_events_it_shows_counts(recordings: dict[str, Path]) -> None:
    text = table(100, recordings["plain"])
    for event in report(recordings["plain"])["events"]:
        assert re.search(rf"{re.escape(event['name'])} +{event['total']:,}\n", text)
    assert "IPC" in text and "Retir" not in text and "simulated" in text


def test_colour_only_on_a_terminal_that_wants_it(recordings: dict[str, Path]) -> None:
    assert "\x1b[38;5;" in on_terminal(recordings["example"])
    assert on_terminal(recordings["example"], NO_COLOR="1") == table(100, recordings["example"])


@pytest.mark.parametrize("runs", [2, 4, 12])
@pytest.mark.parametrize("columns", [60, 100])
def test_comparisons_fit(recordings: dict[str, Path], runs: int, columns: int) -> None:
    labels = [f"x{run + 1}" for run in range(runs)]
    files = [recordings["example"], recordings["tuned"]] * (runs // 2)
    text = table(columns, "compare", *files, "--labels", ",".join(labels))
    assert max(map(cells, text.splitlines())) <= columns
    whole = text.split("Useful work (")[1].split("What changed")[0]
    assert set(labels) <= set(whole.split())
    assert "not significant" in text


def test_a_compared_function_need_not_be_among_the_top(recordings: dict[str, Path]) -> None:
    name = report(recordings["plain"])["cores"][0]["rows"][-1]["name"]
    files = [recordings["plain"]] * 2
    assert f"\n{name} (" in table(100, "compare", *files, "--top", 2, "--function", name)


def test_sorted_rows_are_not_called_the_hottest(recordings: dict[str, Path]) -> None:
    for inputs in [recordings["example"]], ["compare", recordings["example"], recordings["tuned"]]:
        text = table(100, *inputs, "--sort", "memory_bound")
        assert "The functions that lose most to Memory bound" in text and "Hottest" not in text


def test_columns_that_do_not_fit_are_named(recordings: dict[str, Path]) -> None:
    assert re.search("No room for .*IPC", table(80, recordings["example"]))
    assert "No room" not in table(200, recordings["example"])


@pytest.fixture
def time_only(tmp_path: Path) -> Path:
    """300 ms in a function with a name, and 2 ms in a library that is not at hand."""
    recording = Recording([Group([Event("cpu-clock", SOFTWARE, 0, period=10**6)], read=False)])
    binary = write_binary(tmp_path / "app", ["work"])
    recording.comm("app", exec=True)
    recording.mmap(binary.path, binary.start, binary.length, build_id=binary.build_id)
    recording.mmap(tmp_path / "libgone.so", 0x7F0000000000, 4096)
    for address in [binary.addresses["work"]] * 300 + [0x7F0000000010] * 2:
        recording.sample([address], [10**6])
    recording.write(tmp_path / "perf.data")
    return tmp_path / "perf.data"


def test_clocks_read_as_time_and_carry_no_marks(time_only: Path) -> None:
    text = table(100, time_only)
    assert re.search(r"^work .* 300 ms$", text, re.M) and "†" not in text
    assert "Events" not in text
    assert re.search(r"^\| work .* 300 ms \|$", table(100, time_only, "--format", "md"), re.M)


def test_short_headings_take_one_line_where_a_bar_can_make_room(time_only: Path) -> None:
    assert re.search(r"^Function .* Time % ", table(80, time_only), re.M)


def test_missing_lines_get_the_notice_to_read_more_on(time_only: Path) -> None:
    assert "no-lines" not in tdreport(time_only).stderr
    said = tdreport(time_only, "--by", "line").stderr
    assert "99.3% of the time has no source line, as in app. Build with -g" in said
    assert said.endswith("explain no-lines\n")


@pytest.mark.parametrize("columns", [50, 160])
def test_unnamed_code_has_its_binary_once(time_only: Path, columns: int) -> None:
    (line,) = (line for line in table(columns, time_only).splitlines() if "[unknown]" in line)
    assert line.count("libgone") == 1


@pytest.mark.parametrize("kind", ["text", "md", "tex", "html"])
def test_function_that_is_not_there_is_an_error(recordings: dict[str, Path], kind: str) -> None:
    for inputs in [recordings["example"]], ["compare", recordings["example"], recordings["tuned"]]:
        result = tdreport(*inputs, "--function", "strtdo", "--format", kind, status=1)
        assert "no row is called strtdo" in result.stderr and not result.stdout
