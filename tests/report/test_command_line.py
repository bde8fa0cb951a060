"""Errors, exit statuses, and that no file is lost."""

import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.harness import PROGRAM, WRAPPER, report, rows, run, tdreport
from tests.report.scripted import SAPPHIRE_RAPIDS, Script, topdown_counts, topdown_group


@pytest.fixture
def data(tmp_path: Path) -> Path:
    script = Script(tmp_path, [topdown_group()], SAPPHIRE_RAPIDS)
    script.spend("main;f", 100, topdown_counts(15, 5, 10, 70, 2, 4, 5, 60))
    return script.done()


def test_every_way_to_name_the_input(data: Path) -> None:
    expected = report(data)
    assert report(cwd=data.parent) == report("-i", data) == expected
    with data.open("rb") as stream:
        assert report("-", stdin=stream) == expected


def test_no_input_at_all_says_how_to_record(tmp_path: Path) -> None:
    assert "tdreport record" in tdreport(cwd=tmp_path, status=1).stderr


def test_a_list_of_symbols_keeps_templates_and_operators_whole(tmp_path: Path) -> None:
    names = {"_ZN16laplace_operatorILi3EdE5applyEv": "laplace_operator<3, double>::apply"}
    names |= {"_ZN4CellltES_": "Cell::operator<", "f": "f"}
    script = Script(tmp_path, functions=[*names, "g"])
    for function in [*names, "g"]:
        script.spend(function, 10)
    parsed = report(script.done(), "--symbols", ",".join(names.values()))
    assert rows(parsed).keys() == set(names.values())


def test_several_outputs_in_any_letter_case(data: Path, tmp_path: Path) -> None:
    result = tdreport(data, "-o", tmp_path / "a.JSON", "-o", tmp_path / "b.Svg")
    assert result.stdout == ""
    assert json.loads((tmp_path / "a.JSON").read_text()) == report(data)
    assert "<svg" in (tmp_path / "b.Svg").read_text()


@pytest.mark.parametrize(
    "content,cause", [(None, "No such file"), (b"", "empty"), (b"\x7fELF" + bytes(200), "not")]
)
def test_bad_files_get_one_line(tmp_path: Path, content: bytes | None, cause: str) -> None:
    path = tmp_path / "bad.data"
    if content is not None:
        path.write_bytes(content)
    result = tdreport(path, "-o", tmp_path / "out.svg", status=1)
    (line,) = result.stderr.splitlines()
    assert "bad.data" in line and cause in line
    assert not (tmp_path / "out.svg").exists()


def test_a_name_with_a_line_break_stays_on_the_errors_line(tmp_path: Path) -> None:
    assert len(tdreport(tmp_path / "two\nlines.data", status=1).stderr.splitlines()) == 1


def test_files_may_follow_two_dashes(data: Path) -> None:
    os.link(data, data.parent / "-odd.data")
    odd = tdreport("--format", "json", "--", "-odd.data", cwd=data.parent)
    assert json.loads(odd.stdout)["samples"] == 100


@pytest.mark.parametrize(
    "options,hint",
    [
        (["--chidlren"], "--children"),
        (["-n", "3"], "see --help"),
        (["--chart", "scaling"], "use tdreport compare"),
        (["--by", "functoin"], "did you mean function"),
        (["--chart", "flames"], "did you mean flame"),
        (["--format", "jsno"], "did you mean json"),
        (["--sort", "memory_bund"], "did you mean memory_bound"),
        (["--model", "saphirerapids"], "sapphirerapids"),
        (["-o", "report.jpg"], ".svg"),
        (["--top", "0"], "--top"),
        (["--level", "two"], "--level"),
        (["--cpu", "3-1"], "--cpu"),
        (["--time", "50%-150%"], "--time"),
        (["--width", "wide"], "--width"),
    ],
)
def test_wrong_usage(data: Path, options: list[str], hint: str) -> None:
    result = tdreport(data, *options, status=2, cwd=data.parent)
    assert hint in result.stderr and result.stdout == ""


def test_a_mistyped_command() -> None:
    assert "did you mean compare" in tdreport("comapre", "a", "b", status=2).stderr


@pytest.mark.parametrize("command", [[], ["compare"], ["record"], ["explain"], ["models"]])
def test_help_fits_a_screen(command: list[str]) -> None:
    lines = tdreport(*command, "--help").stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_overwritten(data: Path, tmp_path: Path, link: object) -> None:
    saved = tmp_path / "run.tdp"
    tdreport(data, "-o", saved)
    before = saved.read_bytes()
    target = tmp_path / "other.json" if link else saved
    if callable(link):
        link(saved, target)
    assert "input" in tdreport(saved, "-o", target, status=1).stderr
    assert saved.read_bytes() == before


def test_a_failed_write_keeps_the_old_file(data: Path, tmp_path: Path) -> None:
    (tmp_path / "out").mkdir()
    output = tmp_path / "out" / "report.svg"
    output.write_text("old")
    command = [*WRAPPER, str(PROGRAM), str(data), "-o", str(output)]
    result = run("sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *command, status=1)
    assert "report.svg" in result.stderr
    assert [path.read_text() for path in output.parent.iterdir()] == ["old"]


def test_an_unwritable_output_fails(data: Path, tmp_path: Path) -> None:
    assert "No such file" in tdreport(data, "-o", tmp_path / "no" / "a.svg", status=1).stderr
    result = run("sh", "-c", 'exec "$@" >/dev/full', "sh", *WRAPPER, PROGRAM, data, status=1)
    assert "No space" in result.stderr


def test_progress_shows_on_a_terminal_and_ctrl_c_leaves_nothing(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for _ in range(30):
        script.spend("f", 2000)
        script.round()
    script.write(script.path, pipe=True)
    stream = script.path.read_bytes()
    (tmp_path / "out").mkdir()
    screen, terminal = pty.openpty()
    command = ["env", "--default-signal=INT", *WRAPPER, str(PROGRAM), "-"]
    command += ["-o", str(tmp_path / "out" / "report.svg")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        assert process.stdin
        process.stdin.write(stream[: len(stream) // 2])
        time.sleep(1.5)  # progress waits half a second before it shows
        process.stdin.write(stream[len(stream) // 2 : -100])
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert b"Reading" in os.read(screen, 4096)
    os.close(screen)
    assert list((tmp_path / "out").iterdir()) == []
