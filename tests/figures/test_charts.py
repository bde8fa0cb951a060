"""What the charts show, against the JSON and the simulated truth."""

import re
from pathlib import Path

import pytest

from fixtures.simulator import Method, simulate, zipf
from tests.figures.recordings import Recordings
from tests.figures.svg import NS, Figure
from tests.harness import report, rows, tdreport
from tests.parallel.team import Team

LEVEL_1 = {
    "Retiring": "retiring",
    "Front-end bound": "frontend_bound",
    "Bad speculation": "bad_speculation",
    "Back-end bound": "backend_bound",
}


def ticks(figure: Figure) -> dict[str, float]:
    return {
        text.text or "": float(text.attrib["x"])
        for text in figure.root.iter(NS + "text")
        if text.get("text-anchor") == "middle"
    }


def percent_width(figure: Figure) -> float:
    return (ticks(figure)["100"] - ticks(figure)["0"]) / 100


def test_page_has_every_part(recordings: Recordings) -> None:
    figure = Figure(recordings["example"])
    for part in ("hydro", "Simulated counts", "Whole program", "Findings", "Hottest functions"):
        assert part in figure.texts
    assert {"Flame graph", "Hotspots", "CPU", "Model", "Method"} <= set(figure.texts)
    assert f"{report(recordings['example'])['samples']:,} samples" in figure.words


@pytest.mark.parametrize("chart", ["breakdown", "flame", "tree", "timeline"])
def test_every_chart_says_that_it_is_simulated(recordings: Recordings, chart: str) -> None:
    assert "Simulated" in Figure(recordings["pair"], "--chart", chart, "--width", "acm").texts


def test_segments_are_as_long_as_their_values(recordings: Recordings) -> None:
    figure = Figure(recordings["pair"], "--chart", "breakdown", "--level", 1)
    for name, row in rows(report(recordings["pair"])).items():
        segments = figure.segments(name)
        for title, node in LEVEL_1.items():
            length = segments[title].width / percent_width(figure)
            assert length == pytest.approx(row["nodes"][node]["value"], abs=0.05)
            assert segments[title].fill == figure.swatch(title)


def test_bars_are_not_forced_to_100(recordings: Recordings) -> None:
    figure = Figure(recordings["one-function"], "--chart", "breakdown")
    nodes = report(recordings["one-function"])["cores"][0]["total"]["nodes"]
    drawn = sum(box.width for box in figure.segments("Whole program").values())
    assert drawn / percent_width(figure) == pytest.approx(
        nodes["frontend_bound"]["value"] + nodes["backend_bound"]["value"], abs=0.05
    )
    assert "% of cycles" in figure.texts


def test_cycles_are_not_stacked_among_slots(recordings: Recordings) -> None:
    bars = Figure(recordings["example"], "--chart", "breakdown", "--level", 3)
    assert "Memory bound" in bars.segments("Useful work")
    assert "DRAM bound" not in bars.segments("Useful work")
    tree = Figure(recordings["example"], "--chart", "tree")
    (dram,) = [box for box in tree.boxes if box.lines[0].startswith("DRAM bound:")]
    assert dram.fill == "#ffffff" and "of cycles" in dram.lines[0]


def test_rows_are_ranked_by_a_node_with_the_rest_below(recordings: Recordings) -> None:
    for node, first in (("memory_bound", "waits"), ("bad_speculation", "guesses")):
        figure = Figure(recordings["pair"], "--chart", "breakdown", "--sort", node, "--top", 1)
        heights = [figure.named(name)[0].y for name in (first, "(1 other)", "Whole program")]
        assert heights == sorted(set(heights))


@pytest.mark.parametrize("name, mark", [("blended", "‡"), ("thin", "†")])
def test_unsound_rows_are_marked_and_not_coloured(
    recordings: Recordings, name: str, mark: str
) -> None:
    assert rows(report(recordings[name]))["f0"]["quality"] == name
    bars = Figure(recordings[name], "--chart", "breakdown", "--level", 1)
    sound = {bars.swatch(title) for title in LEVEL_1}
    assert f"f0 {mark}" in bars.texts
    assert not sound & {box.fill for box in bars.segments("f0").values()}
    flame = Figure(recordings[name], "--chart", "flame", "--level", 1)
    assert f"f0 {mark}" in flame.texts and flame.frame("f0").fill not in sound


def test_long_names_stay_distinct(recordings: Recordings) -> None:
    figure = Figure(recordings["long-names"], "--chart", "breakdown", "--width", "acm", "--top", 30)
    labels = [group.findtext(NS + "text") for group in figure.root.iter(NS + "g")]
    assert len(labels) == len(set(labels)) == 32


def test_frames_have_their_time_and_their_bottleneck(recordings: Recordings) -> None:
    figure = Figure(recordings["pair"], "--chart", "flame")
    for name, node in (("waits", "Memory bound"), ("guesses", "Branch mispredicts")):
        assert figure.frame(name).fill == figure.swatch(node)
        assert figure.frame(name).width / figure.frame("all").width == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("form", [[], ["--inverted"]])
def test_weighted_frames_have_the_slots_lost(recordings: Recordings, form: list[str]) -> None:
    figure = Figure(recordings["pair"], "--chart", "flame", "--weight", "memory_bound", *form)
    lost = {
        name: row["share"] * row["nodes"]["memory_bound"]["value"]
        for name, row in rows(report(recordings["pair"])).items()
    }
    assert figure.frame("waits").width / figure.frame("all").width == pytest.approx(
        lost["waits"] / sum(lost.values()), abs=0.01
    )


def test_inverted_and_icicle_forms(recordings: Recordings) -> None:
    def upwards(*options: str) -> list[str]:
        figure = Figure(recordings["pair"], "--chart", "flame", *options)
        return sorted(["all", "main", "waits"], key=lambda name: -figure.named(name)[0].y)

    assert upwards() == ["all", "main", "waits"]
    assert upwards("--inverted") == ["all", "waits", "main"]
    assert upwards("--icicle") == ["waits", "main", "all"]


def test_filled_frames_hold_their_breakdown(recordings: Recordings) -> None:
    figure = Figure(recordings["pair"], "--chart", "flame", "--fill", "--level", 1)
    backend = rows(report(recordings["pair"]))["waits"]["nodes"]["backend_bound"]["value"]
    part = figure.segments("waits")["Back-end bound"].width / figure.named("waits")[0].width
    assert 100 * part == pytest.approx(backend, abs=0.5)


def test_thin_deep_stack_is_folded_and_keeps_its_top(recordings: Recordings) -> None:
    figure = Figure(recordings["deep"], "--chart", "flame")
    assert figure.frame("summit") and figure.frame("99 frames folded")
    assert float(figure.root.attrib["height"].removesuffix("pt")) < 150


def test_without_stacks_it_is_binary_over_function(recordings: Recordings) -> None:
    figure = Figure(recordings["no-stacks"], "--chart", "flame")
    assert figure.frame("all").y > figure.frame("libm.so.6").y > figure.frame("pow").y


def test_tree_marks_the_path_of_a_function(recordings: Recordings) -> None:
    figure = Figure(recordings["pair"], "--chart", "tree", "--function", "guesses")
    bold = {text.text for text in figure.root.iter(NS + "text") if text.get("font-weight")}
    assert {"guesses", "Bad speculation", "Branch mispredicts"} <= bold
    assert "Back-end bound" in set(figure.texts) - bold
    options = ["--chart", "tree", "--function", "gueses", "--format", "svg"]
    assert "did you mean guesses" in tdreport(recordings["pair"], *options, status=1).stderr


def test_timeline_shows_phases_and_threads(recordings: Recordings) -> None:
    figure = Figure(recordings["example"], "--chart", "timeline", "--level", 1)
    speculation = [
        float(box.lines[1].split()[2].rstrip("%"))
        for box in figure.boxes
        if box.lines[-1].startswith("Bad speculation:")
    ]
    assert speculation[2] > 30 > 10 > min(speculation)  # reading the mesh comes first
    threads = Figure(recordings["five-categories"], "--chart", "timeline", "--by", "thread")
    assert sum(text.startswith("hydro") for text in threads.texts) == 3


def test_grey_has_no_colour_and_is_hatched(recordings: Recordings) -> None:
    coloured, grey = (Figure(recordings["pair"], "--chart", "flame", *o) for o in ([], ["--grey"]))
    assert all(box.fill[1:3] * 3 == box.fill[1:] for box in grey.boxes)
    assert grey.source.count("M") > coloured.source.count("M") + 100


def test_grey_names_stand_on_white_over_their_pattern(recordings: Recordings) -> None:
    figure = Figure(recordings["pair"], "--chart", "flame", "--grey")
    for name, node in (("waits", "Memory bound"), ("guesses", "Branch mispredicts")):
        frame, (_, baseline) = figure.frame(name), figure.places(name)[0]
        assert frame.fill == figure.swatch(node)
        assert any((b.x, b.y, b.fill) == (frame.x, frame.y, "#ffffff") for b in figure.boxes)
        inside = [
            min(y1, y2)
            for x1, y1, x2, y2 in figure.strokes
            if frame.x + 1 < min(x1, x2) < frame.x + frame.width - 1
            and frame.y - 1 < min(y1, y2) < frame.y + frame.height
        ]
        assert len(inside) > 10 and min(inside) > baseline


def test_whiskers_are_the_intervals_and_keep_clear(recordings: Recordings) -> None:
    figure = Figure(recordings["example"], "--chart", "breakdown", "--width", "ieee")
    whiskers = [(x1, x2, y1) for x1, y1, x2, y2 in figure.strokes if y1 == y2 and x2 - x1 > 0.9]
    bars = [box for box in figure.boxes if box.lines[1:]]
    assert len(whiskers) > 20
    for index, (low, high, y) in enumerate(whiskers):
        assert not any(box.y <= y <= box.y + box.height for box in bars)
        assert not any(y == y2 and x1 <= high and low <= x2 for x1, x2, y2 in whiskers[:index])
    box = figure.segments("Useful work")["Memory bound"]
    node = report(recordings["example"])["cores"][0]["useful"]["nodes"]["memory_bound"]
    ends = [box.x + node[end] * box.width / node["value"] for end in ("low", "high")]
    assert pytest.approx(ends, abs=0.05) in [[x1, x2] for x1, x2, y in whiskers if y > box.y]


@pytest.mark.parametrize("chart", ["report", "breakdown", "tree"])
def test_whiskers_are_optional(recordings: Recordings, chart: str) -> None:
    usual, plain = (
        Figure(recordings["pair"], "--chart", chart, *o) for o in ([], ["--no-whiskers"])
    )
    assert "Whiskers" in usual.words and "Whiskers" not in plain.words
    assert len(plain.strokes) < len(usual.strokes)


def test_hybrid_has_a_section_for_each_core_type(recordings: Recordings) -> None:
    figure = Figure(recordings["hybrid"])
    assert figure.texts.count("Flame graph") == 2
    assert "cpu_core" in figure.words and "cpu_atom" in figure.words


@pytest.mark.parametrize("chart", ["report", "breakdown", "flame", "tree", "timeline"])
def test_no_categories_are_invented(recordings: Recordings, chart: str) -> None:
    figure = Figure(recordings["no-topdown"], "--chart", chart)
    assert "no-topdown-events" in figure.words
    assert not any(title in figure.source for title in LEVEL_1)


@pytest.mark.parametrize("chart", ["flame", "timeline"])
def test_chart_that_counts_cannot_give(tmp_path: Path, chart: str) -> None:
    counts, output = tmp_path / "counts.csv", tmp_path / "figure.svg"
    counts.write_text("2000,,cycles,1000,100.00,,\n3000,,instructions,1000,100.00,,\n")
    assert "needs samples" in tdreport(counts, "--chart", chart, "-o", output, status=1).stderr
    assert not output.exists()
    assert "1.50" in Figure(counts).texts


def test_a_bar_of_time_is_divided_into_work_and_waiting(recordings: Recordings) -> None:
    figure = Figure(recordings["no-topdown"], "--chart", "breakdown", "--by", "dso", "--top", 1)
    (rest,) = [text for text in figure.texts if text.endswith("others)")]
    widths = {box.fill: box.width for box in figure.named(rest)}
    parsed = report(recordings["no-topdown"], "--by", "dso")
    share = sum(row["share"] for row in parsed["cores"][0]["rows"][1:])
    waiting = sum(row["share"] for row in rows(parsed).values() if row["activity"] == "mpi")
    assert widths[figure.swatch("Waiting in MPI")] / sum(widths.values()) == pytest.approx(
        waiting / share, abs=0.005
    )


def test_too_many_rows_are_refused(tmp_path: Path) -> None:
    simulate(tmp_path / "perf.data", zipf(3000, run=0.2), "plain", Method(), 9000)
    result = tdreport(tmp_path / "perf.data", "--top", 5000, "--format", "svg", status=1)
    assert "at most 1000 rows" in result.stderr


def test_merged_page_names_its_outlier(tmp_path: Path) -> None:
    paths = [tmp_path / f"rank-{rank}.data" for rank in range(8)]
    for rank, path in enumerate(paths):
        simulate(path, zipf(3), "neoverse-v2", Method(), 900 if rank == 5 else 300, rank)
    figure = Figure(*paths)
    assert "Spread across 8 recordings" in figure.texts and "rank-5" in figure.words


def test_comparison_has_a_bar_for_each_run(recordings: Recordings) -> None:
    runs = ["compare", recordings["pair"], recordings["better-pair"], "--labels", "old,new"]
    figure = Figure(*runs, "--chart", "breakdown", "--level", 1)
    for run in report(*runs)["runs"]:
        length = figure.segments(run["label"])["Back-end bound"].width / percent_width(figure)
        value = run["cores"][0]["total"]["nodes"]["backend_bound"]["value"]
        assert length == pytest.approx(value, abs=0.05)
    assert "no clear shift" in Figure(*runs, "--chart", "breakdown", "--top", 2).texts


@pytest.mark.parametrize("names", [["pair", "half-pair"], ["one-function", "one-function-less"]])
def test_absolute_bars_are_as_long_as_their_cycles(
    recordings: Recordings, names: list[str]
) -> None:
    runs = ["compare", *(recordings[name] for name in names)]
    figure = Figure(*runs, "--chart", "breakdown", "--level", 1, "--absolute")
    step = min((float(text[:-1]), x) for text, x in ticks(figure).items() if text.endswith("M"))
    cycles_in_a_point = step[0] * 1e6 / (step[1] - ticks(figure)["0"])
    for run in report(*runs)["runs"]:
        total, boxes = run["cores"][0]["total"], figure.named(run["label"])
        cycles = total["counts"]["cycles"]
        length = max(box.x + box.width for box in boxes) - ticks(figure)["0"]
        assert length * cycles_in_a_point == pytest.approx(cycles, rel=0.005)
        stalled = figure.segments(run["label"])["Back-end bound"].width * cycles_in_a_point
        share = total["nodes"]["backend_bound"]["value"] / 100
        assert stalled == pytest.approx(cycles * share, abs=0.005 * cycles)
    assert ("In no category" in figure.texts) == (names[0] == "one-function")
    assert not figure.strokes


def test_absolute_bars_need_like_times(recordings: Recordings, tmp_path: Path) -> None:
    whole, cut = recordings["pair"], tmp_path / "cut.data"
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    options = ["--chart", "breakdown", "--absolute", "--format", "svg"]
    assert "cannot be compared" in tdreport("compare", whole, cut, *options, status=1).stderr
    assert "tdreport compare" in tdreport(whole, *options, status=2).stderr


@pytest.mark.parametrize("chart", ["breakdown", "tree"])
def test_changes_are_optional(recordings: Recordings, chart: str) -> None:
    runs = ["compare", recordings["pair"], recordings["better-pair"], "--chart", chart]
    signed = re.compile(r"(^| )[-+]\d")
    assert signed.search(Figure(*runs).words)
    assert not signed.search(Figure(*runs, "--no-changes").words)


@pytest.mark.parametrize("form", [[], ["--inverted"]])
def test_differential_flame_shows_what_changed(recordings: Recordings, form: list[str]) -> None:
    old, new = recordings["pair"], recordings["better-pair"]
    for runs, step in (([old, new], "-15 or more"), ([new, old], "+15 or more")):
        figure = Figure("compare", *runs, "--chart", "flame", "--weight", "memory_bound", *form)
        assert figure.frame("waits").fill == figure.swatch(step)
        assert figure.frame("guesses").fill == figure.swatch("No clear change")


def test_overlapping_categories_are_not_stacked(tmp_path: Path) -> None:
    counts, model = tmp_path / "counts.csv", tmp_path / "overlapping.model"
    events = {"cycles": 1000, "stalled-cycles-frontend": 600, "stalled-cycles-backend": 500}
    counts.write_text("".join(f"{n},,{event},1000,100.00,,\n" for event, n in events.items()))
    model.write_text(
        "model Overlapping\ninclude common/stalls\n"
        + "".join(
            f"node {end}_bound = stalled_cycles_{end} / cycles\n  unit cycles\n  mark overlaps\n"
            for end in ("frontend", "backend")
        )
    )
    figure = Figure(counts, "--model", model, "--chart", "breakdown")
    front, back = figure.segments("Whole program").values()
    assert front.x == back.x and front.y < back.y
    assert "95%" not in figure.source  # counts are exact


def test_estimates_are_labelled(tmp_path: Path) -> None:
    counts = tmp_path / "counts.csv"
    events = dict(r11=1000, r08=800, r1b=1000, re8=900, r23=100, r24=400, r152=10)
    counts.write_text("".join(f"{n},,{event},1000,100.00,,\n" for event, n in events.items()))
    for chart in ("report", "breakdown", "tree"):
        figure = Figure(counts, "--model", "thunderx2", "--chart", chart)
        assert "≈ Bad speculation" in figure.texts and "an estimate" in figure.words


def test_suite_has_no_changes_and_explains_none(recordings: Recordings) -> None:
    suite = [recordings[name] for name in ("pair", "deep", "hostile")]
    figure = Figure("compare", *suite, "--chart", "breakdown")
    assert "Back-end bound" in figure.segments("deep")
    assert "Change" not in figure.texts and "significant" not in figure.words


@pytest.mark.parametrize("grey", [[], ["--grey"]])
@pytest.mark.parametrize("name", ["example", "long-names", "blended", "deep", "no-topdown"])
def test_every_frames_colour_is_in_the_key(
    recordings: Recordings, name: str, grey: list[str]
) -> None:
    figure = Figure(recordings[name], "--chart", "flame", *grey)
    key = {box.fill for box in figure.boxes if box.lines == [""] and box.width == 7}
    frames = {box.fill for box in figure.boxes if box.lines[1:]}
    assert frames and frames <= key


def test_differential_flame_names_code_that_is_gone(recordings: Recordings) -> None:
    gone = Figure("compare", recordings["pair"], recordings["half-pair"], "--chart", "flame")
    share = re.search(r"Not drawn: (\S+)% of pair is .* such as guesses", gone.words)
    assert share and float(share[1]) == pytest.approx(50, abs=2)
    kept = Figure("compare", recordings["pair"], recordings["better-pair"], "--chart", "flame")
    assert "Not drawn" not in kept.words


def test_tree_of_runs_without_nodes_is_a_table(recordings: Recordings) -> None:
    figure = Figure("compare", recordings["no-topdown"], recordings["example"], "--chart", "tree")
    assert "IPC" in figure.texts and "share no top-down node" in figure.words


def test_hotspot_table_has_the_jsons_numbers_and_whole_names(recordings: Recordings) -> None:
    figure = Figure(recordings["long-names"])
    table = figure.texts[figure.texts.index("Hotspots") :]
    for row in report(recordings["long-names"])["cores"][0]["rows"][:15]:
        assert row["name"] in figure.hovers
        node = row["nodes"]["backend_bound"]
        assert f"{node['value']:.1f}{'*' * node['flagged']}" in table


def test_narrow_table_names_what_it_leaves_out(recordings: Recordings) -> None:
    assert "No room for" not in Figure(recordings["example"]).words
    assert re.search("No room for .*IPC", Figure(recordings["example"], "--width", "acm").words)


def test_a_long_title_in_another_script_is_fitted(recordings: Recordings) -> None:
    figure = Figure(recordings["pair"], "--title", "ж" * 15000)
    assert max(map(len, figure.texts)) < 300


@pytest.mark.parametrize("windows", [1250, 1400])
def test_steady_run_keeps_its_rate_to_the_end(tmp_path: Path, windows: int) -> None:
    simulate(tmp_path / "perf.data", zipf(1), "plain", Method(), windows)
    hovers = Figure(tmp_path / "perf.data", "--chart", "timeline").hovers
    rates = [float(hover.split("G")[0]) for hover in hovers if hover.endswith("per second")]
    assert len(rates) > 10 and min(rates) > 0.9 * max(rates)


def test_repeats_do_not_raise_a_timeline(tmp_path: Path) -> None:
    files = [tmp_path / f"{seed}.data" for seed in range(3)]
    for seed, path in enumerate(files):
        simulate(path, zipf(1), "plain", Method(), 1250, seed)
    hovers = Figure("compare", *files, "--labels", "a,b,b", "--chart", "timeline").hovers
    rates = [float(hover.split("G")[0]) for hover in hovers if hover.endswith("per second")]
    assert len(rates) > 20 and min(rates) > 0.9 * max(rates)


def test_timelines_of_different_clocks_have_a_scale_each(
    recordings: Recordings, tmp_path: Path
) -> None:
    team = Team(tmp_path, "timer.data")
    team.run(["main;solve"] * 500)
    figure = Figure("compare", recordings["no-topdown"], team.done(), "--chart", "timeline")
    assert re.search(r"cycles per second; for timer, 1\.\d\d s CPU time per second", figure.words)
    tallest = [
        max(box.height for box in figure.boxes if box.lines[0].endswith(scale))
        for scale in ("cycles per second", "CPU time per second")
    ]
    assert tallest[0] == pytest.approx(tallest[1], rel=0.05)


def test_differential_root_has_the_waiting_of_both_runs(tmp_path: Path) -> None:
    teams = [Team(tmp_path, f"{name}.data") for name in ("old", "new")]
    for team, work in zip(teams, (400, 200)):
        team.run(["main;solve"] * work + ["main;MPI_Wait"] * 200)
    figure = Figure("compare", *(team.done() for team in teams), "--chart", "flame")
    assert figure.frame("all").lines[-1] == "Time: from 600 ms to 400 ms"


def test_a_timer_page_has_its_time_in_the_header_and_shows_where_mpi_begins(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(["main;solve"] * 100 + ["main;MPI_Wait"] * 400)
    figure = Figure(team.done())
    assert "500 ms of CPU time" in figure.words and not {"Model", "Method"} & set(figure.texts)
    for name, entry in ("main", "Mostly waiting"), ("MPI_Wait", "Waiting in MPI"):
        assert figure.frame(name).fill == figure.swatch(entry)
