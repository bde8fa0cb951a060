"""The HTML report in Chromium and in Firefox, driven as its users would."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from tests.browsers import DOWN, END, ENTER, ESCAPE, HOME, LEFT, RIGHT, SHIFT, UP
from tests.browsers import Browser, Chromium, Firefox
from tests.harness import Json, Word, page_data, report, rows, tdreport
from tests.memory.support import Solver, typical
from tests.parallel.team import Team
from tests.report.test_verdicts import MEMORY_BOUND, RETIRING
from tests.symbols.support import on_x86_64
from tests.tables import page_inputs
from tests.tables.page_inputs import TORN, scripted
from tests.tables.page_values import values_of

pytestmark = pytest.mark.slow

Opener = Callable[..., Browser]
Inputs = dict[str, Path]
LEVEL = 19  # a frame's height

# Text that is cut by its own box, or by the window or a scrolling box around it.
CUT = """const [selector, sideways] = args;
    return all(selector).filter((part) => part.textContent).filter((part) => {
        const range = document.createRange();
        range.selectNodeContents(part);
        const text = range.getBoundingClientRect();
        const outside = (box) => text.left < box.left - 1 || text.right > box.right + 1 ||
            (!sideways && (text.top < box.top - 1 || text.bottom > box.bottom + 1));
        const boxes = [part, part.closest(".scroll") ?? part].map((x) => x.getBoundingClientRect());
        const top = document.elementFromPoint(text.left + 2, (text.top + text.bottom) / 2);
        return boxes.some(outside) || outside(new DOMRect(0, 0, innerWidth, innerHeight)) ||
            (!sideways && !part.contains(top));
    }).map((part) => part.textContent);"""

COLOURS = """const pen = document.createElement("canvas").getContext("2d");
    const luminance = ([r, g, b]) => [r, g, b]
        .map((v) => (v <= 10 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4))
        .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
    const rgb = (colour) => {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        return pen.getImageData(0, 0, 1, 1).data;
    };
    const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));
    const behind = (part) => rgb(getComputedStyle(part).backgroundColor);
    const pixels = (y) => {
        const { data } = one("canvas").getContext("2d").getImageData(0, y, one("canvas").width, 1);
        return Array.from({ length: data.length / 4 }, (_, x) => [...data.slice(4 * x, 4 * x + 4)]);
    };"""


@pytest.fixture(scope="module", params=[Chromium, Firefox])
def browser(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Browser]:
    started = request.param(tmp_path_factory.mktemp("browser"))
    yield started
    started.close()


@pytest.fixture
def open_page(browser: Browser, tmp_path: Path) -> Iterator[Opener]:
    """A script error or a breach of the security policy fails the test."""

    def opener(*arguments: Word, width: int = 1280, dark: bool = False) -> Browser:
        path = tmp_path / f"report-{len(list(tmp_path.glob('*.html')))}.html"
        tdreport(*arguments, "-o", path)
        browser.open(path, width, dark)
        browser.run("one('#explorer').scrollIntoView(); await drawn()")
        return browser

    yield opener
    assert browser.errors() == []


@pytest.fixture(scope="module")
def runs(tmp_path_factory: pytest.TempPathFactory) -> list[Word]:
    folder = tmp_path_factory.mktemp("runs")
    same = {"main;torn": (1500, TORN), "main;solve": (700, MEMORY_BOUND)}
    before = {**same, "main;removed": (900, RETIRING), "main;solve;tuned": (600, MEMORY_BOUND)}
    after = {**same, "main;added": (200, RETIRING), "main;solve;tuned": (300, RETIRING)}
    files = scripted(folder / "a", before), scripted(folder / "b", after)
    return ["compare", *files, "--labels", "<b>,after"]


@pytest.fixture(scope="module")
def large(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return page_inputs.many_stacks(tmp_path_factory.mktemp("large"), 30_000)


@pytest.fixture(scope="module")
def spinner(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return page_inputs.spin(tmp_path_factory.mktemp("spinner"))


def names(page: Browser) -> list[str]:
    return list(page.run("return all('.rows tbody .name').map((cell) => cell.title)"))


def chosen(page: Browser) -> str:
    return page.texts(".detail h2")[0].rstrip("†‡¶")


def has_focus(page: Browser, selector: str) -> bool:
    return bool(page.run("return document.activeElement.matches(args[0])", selector))


def layout(page: Browser) -> Json:
    parts = "#explorer", ".flame .scroll"
    places = {part: [page.box(part)[side] for side in ("x", "y")] for part in parts}
    return {**places, "page": page.run("return [scrollY, document.body.scrollHeight]")}


def click_frame(page: Browser, level: int, across: float = 0.01) -> None:
    box = page.box("canvas")
    page.drag((box["x"] + across * box["width"], box["y"] + LEVEL * level + 9))


def drag_over(page: Browser, track: str, start: float, end: float) -> None:
    box = page.box(track)
    page.drag(*((box["x"] + part * box["width"], box["y"] + 5) for part in (start, end)))


# Layout and colour


def test_every_kind_of_report_opens(open_page: Opener, recording: Path) -> None:
    page = open_page(recording, width=1024)
    expected = [row["name"] for row in report(recording)["cores"][0]["rows"]]
    assert names(page) == expected[:50]
    assert page.run(CUT, ".rows td.words, .rows td.name", True) == []
    page.click(".rows tbody td")
    page.press(DOWN, DOWN, UP)
    assert chosen(page) == expected[1]
    assert page.run("return window.hacked ?? document.body.scrollWidth <= innerWidth") is True


@pytest.mark.parametrize("width", [1024, 1280, 1920])
def test_verdicts_are_whole(open_page: Opener, runs: list[Word], width: int) -> None:
    page = open_page(*runs, width=width)
    assert "Back-end bound or Front-end bound" in page.texts(".rows td.words")
    assert page.run(CUT, ".rows td.words, .verdict strong", True) == []


@pytest.mark.parametrize("width", [1024, 1280])
def test_what_opens_is_on_screen(open_page: Opener, recordings: Inputs, width: int) -> None:
    page = open_page(recordings["example"], width=width)
    for node in "frontend_bound", "backend_bound", "memory_bound":
        page.click(f"[name='open {node}']")
        assert has_focus(page, f"[name='open {node}']")
    opened = ", ".join(f"[name='sort {node}_bound']" for node in "memory l1 dram store".split())
    assert len(page.texts(opened)) == 4 and page.run(CUT, opened, False) == []
    assert page.run(CUT, ".selected .words, .selected .name", False) == []

    panel = ".detail h2, .verdict strong, .pane"
    assert page.run(CUT, panel, False) == []
    page.run("scrollBy(0, one('.flame').getBoundingClientRect().top - 60); await drawn()")
    click_frame(page, 2)
    assert chosen(page) == "hydro::MeshReader::load" and page.run(CUT, panel, False) == []


def test_bars_show_on_a_dark_page(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["example"], dark=True)
    page.click("[name='open backend_bound']")
    page.click("[name='open memory_bound']")
    script = """return all(".bar > .paint, .swatch.paint, .bar rect, .track path:not(.veil)")
        .flatMap((part) => [".card", ".bar, .track, .card"].map((around) =>
            contrast(behind(part), behind(part.closest(around)))));"""
    contrasts = page.run(COLOURS + script)
    assert len(contrasts) > 200 and min(contrasts) >= 3


@pytest.mark.parametrize("dark", [False, True])
def test_the_cursor_shows_on_any_frame(open_page: Opener, recordings: Inputs, dark: bool) -> None:
    page = open_page(recordings["example"], dark=dark)
    page.scroll_to("canvas")
    page.run("one('canvas').focus()")
    script = """const y = args[0];
        const top = pixels(y - 1), ring = pixels(y + 1), inside = pixels(y + 2);
        const white = ring.map(([r, g, b]) => +(r + g + b === 765)).join("");
        const x = 6 + white.indexOf("1".repeat(12));
        return Math.max(contrast(top[x], inside[x]), contrast(ring[x], inside[x]));"""
    for level in 1, 2, 3:
        page.press(DOWN)
        assert page.run(COLOURS + script, LEVEL * level) >= 3


# The table


def test_sort_and_drill_down(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["example"])
    sound = [row for row in rows(report(recordings["example"])).values() if row["quality"] == "ok"]
    page.click("[name='open backend_bound']")
    page.click("[name='sort core_bound']")
    worst = max(sound, key=lambda row: row["nodes"]["core_bound"]["value"])
    assert names(page)[0] == worst["name"] and has_focus(page, "[name='sort core_bound']")
    assert f"{worst['nodes']['core_bound']['value']:.1f}" in page.texts(".rows tbody tr")[0]


def test_counts_and_ratios_sort_as_numbers(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["plain"])
    listed = report(recordings["plain"])["cores"][0]["rows"]
    keys = {
        "event 0": lambda row: row["counts"]["cycles"],
        "ipc": lambda row: (row["quality"] == "ok", row["metrics"]["ipc"]),
    }
    for column, key in keys.items():
        page.click(f"[name='sort {column}']")
        assert names(page) == [row["name"] for row in sorted(listed, key=key, reverse=True)]


def test_a_formula_has_only_its_own_terms(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["example"])
    page.click(".detail details:nth-child(2) summary")
    page.click(".detail details:nth-child(3) summary")
    light, heavy = page.texts(".detail [open] .formula")
    assert light == "max(0, retiring - heavy_operations)" and "where register_total =" in heavy


def test_work_follows_the_screen_and_not_the_rows(open_page: Opener, large: Path) -> None:
    page = open_page(large)
    ordered = sorted(rows(report(large)), reverse=True)
    page.click("[name='sort name']")
    page.press(ENTER)
    assert len(ordered) == 5000 and names(page) == ordered[:50]
    page.click(".later")
    assert names(page) == ordered[50:100]
    page.click(".earlier")
    assert names(page) == ordered[:50] and has_focus(page, ".earlier[aria-disabled='true']")
    page.click(".rows tbody td")
    page.press(END, UP)
    assert chosen(page) == ordered[-2] and has_focus(page, ".selected")
    page.press("/", "7")
    assert page.run("return all('*').length") < 3000


# Comparisons


def test_functions_that_came_and_went(open_page: Opener, runs: list[Word]) -> None:
    page = open_page(*runs)
    assert page.texts(".tab") == ["<b>", "after"] == page.texts(".runs .label")
    assert {"removedgone", "addednew"} <= set(page.texts(".rows .name"))
    for first in "removed", "added", "removed":
        page.click("[name='sort time']")
        assert names(page)[0] == first
    page.click("[name='change backend_bound']")
    assert names(page)[0] == "tuned" and set(names(page)[-2:]) == {"added", "removed"}
    change = next(
        c for c in report(*runs)["changes"] if (c["name"], c["node"]) == ("tuned", "backend_bound")
    )
    assert f"−{-change['delta']:.1f}" in page.texts(".rows tbody tr:first-child .change")


def test_tabs_keep_what_was_chosen(open_page: Opener, runs: list[Word]) -> None:
    page = open_page(*runs)
    page.click("[name='open backend_bound']")
    page.click("[title='added']")
    page.click(".tab")
    assert page.texts(".rows .change") == [] and page.texts("[name='sort memory_bound']")
    assert page.texts(".selected .name") == ["addedabsent"] and has_focus(page, ".tab")

    page.scroll_to("canvas")
    click_frame(page, 2, 0.3)
    before = layout(page)
    for tab in ".tab:last-child", ".tab":
        page.click(tab)
        assert chosen(page) == "solve" and "its callees" in page.texts(".detail .facts")[0]
        assert page.texts(".reset[aria-disabled='false']") and layout(page) == before


# Search


def test_search_has_one_meaning(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["example"])
    before = layout(page)
    own = [row for row in rows(report(recordings["example"])).values() if row["dso"] == "libm.so.6"]
    page.press("/", "LIBM.so")
    assert set(names(page)) == {row["name"] for row in own} and layout(page) == before
    share = sum(row["share"] for row in own)
    assert page.texts(".found") == [f"2 rows, 2 frames · {share:.1f}% of cycles"]

    page.press("/", "\ue003" * 8, "parse_c…")
    (alone,), (inclusive,) = (
        [row["share"] for name, row in rows(parsed).items() if "parse_cells" in name]
        for parsed in (report(recordings["example"], *more) for more in ([], ["--children"]))
    )
    assert f"{alone:.1f}% of cycles, {inclusive:.1f}% with callees" in page.texts(".found")[0]


def test_search_finds_names_as_they_are_shown(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["five"])
    name, shown = names(page)[1], page.texts(".rows tbody .name")[1].rstrip("†‡¶")
    assert shown not in name
    page.press("/", shown)
    assert name in names(page) and " 0 frames" not in page.texts(".found")[0]


def test_next_match_by_key_and_mouse(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["example"])
    page.press("/", "libm.so", ENTER)
    assert chosen(page) == "pow" and page.texts(".found")[0].startswith("1 of 2")
    assert has_focus(page, "input") and page.run(CUT, ".found, .detail h2", False) == []
    assert page.box("canvas")["bottom"] <= page.run("return innerHeight")
    page.click(".next")
    assert chosen(page) == "exp" and page.texts(".selected .name")[0].startswith("exp")
    page.press("n")
    assert chosen(page) == "pow" and has_focus(page, ".next")
    page.click(".previous")
    assert chosen(page) == "exp"


def test_narrow_matches_are_marked_and_reached(open_page: Opener, large: Path) -> None:
    page = open_page(large)
    page.scroll_to("canvas")
    marks = """return [1, 2, 3, 4, 5, 6].flatMap((level) => pixels(19 * level + 9)
        .flatMap((pixel, x) => (`${pixel}` === "181,23,158,255" ? [[x, level]] : [])));"""
    assert page.run(COLOURS + marks) == []
    page.press("/", "f4321")
    x, level = page.run(COLOURS + marks)[0]
    page.press(ENTER)
    assert page.texts(".found")[0].startswith("1 of 6") and page.texts(".status code") == ["f4321"]
    assert [place for place in page.run(COLOURS + marks) if place[1] == 6][8:]
    page.click(".reset")
    page.click(".rows tfoot td")
    page.scroll_to("canvas")
    click_frame(page, level, (x + 1) / page.box("canvas")["width"])
    assert chosen(page) == "f4321"


# The graph and the panel


def test_zooming_moves_nothing_and_keeps_the_focus(open_page: Opener, recordings: Inputs) -> None:
    page = open_page(recordings["example"], width=1024)
    page.run("scrollTo(0, document.body.scrollHeight); one('canvas').scrollIntoView(false)")
    before = layout(page)
    for level in 2, 3, 1:
        click_frame(page, level)
        assert layout(page) == before and has_focus(page, "canvas")
    page.press(*[DOWN] * 8, ENTER)
    assert page.run("return one('.selected td').title") == chosen(page) != "main"
    page.click(".reset")
    assert layout(page) == before and has_focus(page, ".reset[aria-disabled='true']")
    page.run("one('canvas').focus()")
    page.press(ENTER, ESCAPE)
    assert layout(page) == before and page.texts(".reset[aria-disabled='true']")


def test_callers_and_callees(open_page: Opener, tmp_path: Path) -> None:
    plan = {"a;walk": 100, "b;walk": 200, "b;walk;walk;walk": 300, "b;walk;walk;leaf": 400}
    stacks = {f"main;{stack}": (windows, RETIRING) for stack, windows in plan.items()}
    page = open_page(scripted(tmp_path / "run", stacks))
    page.click("[title='walk']")
    page.click("[name='Calls']")

    def listed(side: str) -> dict[str, float]:
        pairs = zip(page.texts(f".{side} .link"), page.texts(f".{side} .number"))
        return {name: round(float(share.rstrip("%"))) for name, share in pairs}

    assert listed("callers") == {"b": 90, "walk": 70, "a": 10}
    assert listed("callees") == {"walk": 70, "leaf": 40}
    page.click(".callers .link")
    assert chosen(page) == "b" and has_focus(page, "[name='Calls']")
    assert (listed("callers"), listed("callees")) == ({"main": 90}, {"walk": 90})


@on_x86_64
@pytest.mark.parametrize("width, dark", [(1024, True), (1280, False)])
def test_hot_lines_have_verdicts(open_page: Opener, tmp_path: Path, width: int, dark: bool) -> None:
    page = open_page(page_inputs.lines(tmp_path), "--source", width=width, dark=dark)
    expected = {
        "loads": "Memory bound",
        "computes": "Light operations",
        "undecided": "Back-end bound or Front-end bound",
    }
    for in_graph in False, True:
        if in_graph:
            page.click(".rows tfoot td")
            page.scroll_to("canvas")
            click_frame(page, 1)
            assert "its callees" in page.texts(".detail .facts")[0]
        lines = zip(page.texts(".listing .code"), page.texts(".listing .words"))
        assert {
            re.findall(r"// (\w+)", code)[0]: words for code, words in lines if words
        } == expected
        assert page.run(CUT, ".listing .words, .hottest .code", False) == []


def test_a_function_shows_its_listing(open_page: Opener, spinner: Path) -> None:
    hottest = report(spinner, "--by", "instruction")["cores"][0]["rows"][0]
    for options in ["--by", "loop"], ["--source"]:
        page = open_page(spinner, *options)
        assert any("// <the hot line>" in line for line in page.texts(".code")) == (
            options == ["--source"]
        )
        page.click("[name='Instructions']")
        code = page.texts(".detail .listed")[-1]
        assert hottest["text"] in code and ("for (long i" in code) == ("--source" in options)
    page.click(".rows tfoot td")
    assert page.texts(".detail .listed") == []
    page = open_page(spinner, "--by", "instruction")
    assert page.texts(".rows tbody .code")[0] == hottest["text"]


def test_instructions_and_mix(open_page: Opener, recordings: Inputs) -> None:
    arguments = recordings["example"], "--by", "instruction", "--mix"
    row = report(*arguments)["cores"][0]["rows"][0]
    page = open_page(*arguments)
    assert "Bottleneck" not in page.texts(".rows th") and page.texts(".detail .verdict") == []
    assert page.texts(".mix .number") == [f"{share:.1f}" for share in row["mix"].values()]


@on_x86_64
def test_memory_samples_fit_the_panel(open_page: Opener, tmp_path: Path) -> None:
    page = open_page(Solver(tmp_path).record(typical(), "typical"), width=1024)
    assert page.texts(".levels td") and page.run(CUT, ".levels td, .levels th", True) == []


# The timeline


def test_a_range_filters_the_table_and_the_graph(open_page: Opener, tmp_path: Path) -> None:
    data = page_inputs.phases(tmp_path)
    (view,) = page_data(tdreport(data, "--format", "html").stdout)["views"]
    page = open_page(data, "--chart", "timeline", width=1024)
    assert page.run("return one('.track').getBoundingClientRect().bottom + scrollY") < 768
    assert "From (s)" not in page.texts("th") and len(names(page)) == 3
    before = layout(page)

    drag_over(page, ".track", 0.01, 0.3)
    assert names(page) == ["shared", "early"] and layout(page) == before
    assert page.texts(".selected .words, .verdict strong") == ["Memory bound"] * 2
    figures = view["ranges"]["figures"]["0-4"]["rows"]["0"]
    assert values_of(view, figures)["backend_bound"].text in page.texts(".rows tbody tr")[0]
    share = 100 * sum(view["ranges"]["rows"][0][:4]) / sum(view["ranges"]["all"][:4])
    assert page.texts(".rows td.number")[0] == f"{share:.1f}"

    page.press(END, SHIFT + LEFT * 2)
    assert page.texts(".selected .words") == ["Branch mispredicts"]
    page.press(HOME, SHIFT + RIGHT * 3)
    assert page.texts(".clear") == ["0 ms to 268 ms ✕"]
    page.scroll_to("canvas")
    click_frame(page, 2, 0.98)
    assert page.texts(".flame .status")[0].startswith("first 100.0% of cycles")
    page.click(".clear")
    assert len(names(page)) == 3 and chosen(page) == "first" and has_focus(page, ".clear")


def test_each_run_has_its_own_range(open_page: Opener, runs: list[Word]) -> None:
    page = open_page(*runs)
    drag_over(page, ".track", 0.7, 0.72)
    assert page.texts(".tab[aria-pressed='true']") == ["<b>"] and names(page) == ["removed"]
    drag_over(page, ".lane:last-child > .track", 0.01, 0.1)
    assert names(page) == ["torn"] and page.texts(".rows .change") == []
    page.click(".tab")
    assert names(page) == ["removed"]


def test_threads_and_waiting(open_page: Opener, tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(["main;solve"] * 1000, ["main;solve"] * 500 + ["GOMP_parallel;barrier"] * 500)
    page = open_page(team.done(), width=1024, dark=True)
    waits = "return all('.threads path:nth-last-child(2)').map((x) => x.getBBox().height)"
    assert [round(height, -2) for height in page.run(waits)] == [0, 1000]
    assert "Waiting in OpenMP" in page.texts(".timeline .keys span")
    assert "among the workers" in page.texts(".detail .facts")[0]
    drag_over(page, ".threads .track", 0.6, 0.9)
    assert page.texts(".rows tbody td:nth-child(2)") == ["50.0", "50.0"]
    assert sorted(page.texts(".rows tbody .words")) == ["", "Waiting in OpenMP"]


def test_callers_that_mostly_wait_have_a_colour(open_page: Opener, tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(["main;solve"] * 20 + ["main;solve;MPI_Wait"] * 80)
    key = open_page(team.done()).texts(".flame .keys > span")
    assert key == ["Mostly waiting", "Waiting in MPI"]


def test_it_says_why_no_range_can_be_chosen(
    open_page: Opener, recordings: Inputs, tmp_path: Path
) -> None:
    tdreport(recordings["example"], "-o", tmp_path / "saved.tdp")
    for arguments, reason in (
        ([tmp_path / "saved.tdp"], "a saved profile"),
        ([recordings["example"], "--by", "line"], "rows of this kind"),
    ):
        page = open_page(*arguments)
        before = names(page)
        drag_over(page, ".track", 0.1, 0.3)
        assert reason in page.texts(".timeline .reason")[0] and names(page) == before
