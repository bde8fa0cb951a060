"""The HTML report: its text, and the page in a headless browser."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import HARDWARE, Event, Group, Recording
from tests.harness import Word, page_data, perf_record, report, run, tdreport
from tests.tables.page_values import values_of

Browser = Any
Opener = Callable[..., Browser]
CSS = "css selector"
UP, DOWN, ENTER, ESCAPE = "\ue013", "\ue015", "\ue007", "\ue00c"

SPINNER = """
static const char unrelated[] = "far from any hot line";



int main(void) {
    volatile long sum = *unrelated;
    for (long i = 0; i < 200000000; i++) sum += i < 7; // <the hot line>
    return 0;
}
"""


def data_of(*arguments: Word) -> Any:
    return page_data(tdreport(*arguments, "--format", "html").stdout)


@pytest.fixture(scope="module")
def spinner(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("spinner")
    (folder / "spin.c").write_text(SPINNER)
    run("cc", "-g", "-o", folder / "spin", folder / "spin.c")
    return perf_record(folder / "perf.data", "-e", "cpu-clock:u", folder / "spin")


@pytest.fixture(scope="module")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    webdriver = pytest.importorskip("selenium.webdriver")
    if not shutil.which("chromedriver"):
        pytest.skip("needs chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    flags = """headless disable-gpu disable-quic no-first-run disable-background-networking
        disable-component-update disable-sync window-size=1500,1200""".split()
    flags.append(f"user-data-dir={tmp_path_factory.mktemp('browser')}")
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


@pytest.fixture
def open_page(browser: Browser, tmp_path: Path) -> Iterator[Opener]:
    """A script error or a breach of the security policy fails the test."""

    def opener(*arguments: Word) -> Browser:
        tdreport(*arguments, "-o", tmp_path / "report.html")
        browser.get((tmp_path / "report.html").as_uri())
        return browser

    yield opener
    assert browser.get_log("browser") == []


def texts(page: Browser, selector: str) -> list[str]:
    script = "return [...document.querySelectorAll(arguments[0])].map((x) => x.textContent)"
    return list(page.execute_script(script, selector))


def press(page: Browser, *keys: str) -> None:
    for key in keys:
        page.switch_to.active_element.send_keys(key)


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


def test_source_only_when_asked_for_and_only_near_hot_lines(spinner: Path) -> None:
    assert "the hot line" not in tdreport(spinner, "--format", "html").stdout
    text = tdreport(spinner, "--source", "--format", "html").stdout
    assert "the hot line" in text
    assert "far from any" not in text and str(spinner.parent) not in text


@pytest.mark.slow
def test_every_kind_of_report_opens(open_page: Opener, recording: Path) -> None:
    page = open_page(recording)
    rows = report(recording)["cores"][0]["rows"]
    assert len(texts(page, ".rows tbody tr")) == len(rows)
    for line, row in zip(page.find_elements(CSS, ".rows tbody tr"), rows[:12]):
        page.execute_script("arguments[0].focus()", line)
        assert texts(page, ".detail h2")[0].rstrip("†‡¶") == row["name"]
    assert page.execute_script("return window.hacked") is None


@pytest.mark.slow
def test_sort_search_and_drill_down(open_page: Opener, recordings: dict[str, Path]) -> None:
    page = open_page(recordings["example"])
    rows = [
        row for row in report(recordings["example"])["cores"][0]["rows"] if row["quality"] == "ok"
    ]
    page.find_element(CSS, "[name='open backend_bound']").click()
    page.find_element(CSS, "[name='sort core_bound']").click()
    worst = max(rows, key=lambda row: row["nodes"]["core_bound"]["value"])
    assert page.find_element(CSS, ".rows tbody td").get_attribute("title") == worst["name"]
    assert f"{worst['nodes']['core_bound']['value']:.1f}" in texts(page, ".rows tbody tr")[0]

    press(page, "/", "PARSE_cells")
    inclusive = report(recordings["example"], "--children")["cores"][0]["rows"]
    (row,) = [row for row in inclusive if "parse_cells" in row["name"]]
    assert len(texts(page, ".rows tbody tr")) == 1
    assert f"{row['share']:.1f}%" in texts(page, ".found")[0]


@pytest.mark.slow
def test_counts_and_ratios_sort_as_numbers(open_page: Opener, recordings: dict[str, Path]) -> None:
    page = open_page(recordings["plain"])
    rows = report(recordings["plain"])["cores"][0]["rows"]
    keys = {
        "event 0": lambda row: row["counts"]["cycles"],
        "ipc": lambda row: (row["quality"] == "ok", row["metrics"]["ipc"]),
    }
    for column, key in keys.items():
        page.find_element(CSS, f"[name='sort {column}']").click()
        names = [cell.get_attribute("title") for cell in page.find_elements(CSS, ".rows td.name")]
        assert names[:-1] == [row["name"] for row in sorted(rows, key=key, reverse=True)]


@pytest.mark.slow
def test_keyboard_and_explanations(open_page: Opener, recordings: dict[str, Path]) -> None:
    page = open_page(recordings["example"])
    core = report(recordings["example"])["cores"][0]
    page.find_element(CSS, ".rows tbody tr").click()
    press(page, DOWN, DOWN, UP)
    assert texts(page, ".detail h2") == [core["rows"][1]["name"]]
    page.find_element(CSS, ".detail summary").send_keys(ENTER)
    assert page.find_element(CSS, ".detail .formula").text

    page.find_element(CSS, "canvas").send_keys(*[DOWN] * 20, ENTER)
    leaf = page.find_element(CSS, ".rows .selected td").get_attribute("title")
    assert [leaf] == texts(page, ".status code") != ["main"]
    assert page.find_element(CSS, ".flame button").is_enabled()
    press(page, ESCAPE)
    assert not page.find_element(CSS, ".flame button").is_enabled()


@pytest.mark.slow
def test_hover_and_click_on_frames(open_page: Opener, recordings: dict[str, Path]) -> None:
    from selenium.webdriver import ActionChains

    page = open_page(recordings["plain"])
    canvas = page.find_element(CSS, "canvas")
    page.execute_script("arguments[0].scrollIntoView()", canvas)
    corner = 3 - canvas.size["width"] // 2, canvas.size["height"] // 2 - 6
    ActionChains(page).move_to_element_with_offset(canvas, *corner).click().perform()
    row = next(
        row for row in report(recordings["plain"])["cores"][0]["rows"] if row["name"] == "f0"
    )
    assert texts(page, ".status")[0].startswith(f"f0 {row['share']:.1f}%")
    assert texts(page, ".rows .selected td")[0] == "f0"


@pytest.mark.slow
def test_hot_lines_show(open_page: Opener, spinner: Path) -> None:
    assert any(
        "// <the hot line>" in line for line in texts(open_page(spinner, "--source"), ".code")
    )


@pytest.mark.slow
def test_a_function_shows_its_listing(open_page: Opener, spinner: Path) -> None:
    hottest = report(spinner, "--by", "instruction")["cores"][0]["rows"][0]
    for options in [], ["--by", "loop"], ["--source"]:
        page = open_page(spinner, *options)
        code = texts(page, ".explorer .listed")[-1]
        assert hottest["text"] in code and ("for (long i" in code) == ("--source" in options)
    page.execute_script("document.querySelector('.rows tfoot tr').focus()")
    assert texts(page, ".explorer .listed") == []
    page = open_page(spinner, "--by", "instruction")
    assert texts(page, ".rows tbody .code")[0] == hottest["text"]


@pytest.mark.slow
def test_instructions_and_mix(open_page: Opener, recordings: dict[str, Path]) -> None:
    arguments = recordings["example"], "--by", "instruction", "--mix"
    row = report(*arguments)["cores"][0]["rows"][0]
    page = open_page(*arguments)
    assert "Bottleneck" not in texts(page, ".rows th") and texts(page, ".detail .verdict") == []
    assert texts(page, ".mix .number") == [f"{share:.1f}" for share in row["mix"].values()]


@pytest.mark.slow
def test_comparison(open_page: Opener, recordings: dict[str, Path]) -> None:
    arguments = ["compare", recordings["example"], recordings["tuned"], "--labels", "<b>,after"]
    page = open_page(*arguments)
    assert texts(page, ".tab") == ["<b>", "after"]
    change = next(
        c
        for c in report(*arguments)["changes"]
        if (c["name"], c["node"]) == (None, "backend_bound")
    )
    mark = "" if change["significant"] else "~"
    assert f"−{-change['delta']:.1f}{mark}" in texts(page, ".rows tfoot .change")
    page.find_element(CSS, ".tab").click()
    assert texts(page, ".rows .change") == []


@pytest.mark.slow
def test_work_follows_the_screen_and_not_the_stacks(open_page: Opener, tmp_path: Path) -> None:
    binary = write_binary(tmp_path / "app", [f"f{number}" for number in range(2000)])
    addresses = [address + 8 for address in binary.addresses.values()]
    written = Recording([Group([Event("cycles", HARDWARE, 0, period=1)])])
    written.comm("app", exec=True)
    written.mmap(binary.path, binary.start, binary.length, build_id=binary.build_id)
    for number in range(100_000):
        callers = [addresses[int(digit)] for digit in f"{number:05}"]
        written.sample([addresses[number % 2000], *callers], [1000])
    written.write(tmp_path / "perf.data")
    assert len(data_of(tmp_path / "perf.data")["views"][0]["frames"]) > 4 * 200_000

    page = open_page(tmp_path / "perf.data")
    page.execute_script(
        "window.boxes = 0; CanvasRenderingContext2D.prototype.fillRect = () => boxes++"
    )
    press(page, "/", "7")
    assert 0 < page.execute_script("return boxes") < 30_000
    assert len(page.find_elements(CSS, "*")) < 5000
