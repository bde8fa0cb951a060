"""What is timed. In commands, $DATA is the recording; $TDREPORT, $BENCH and $MODEL are paths."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    name: str
    recording: str
    ours: str
    peer: str = ""
    before: str = ""  # not timed


_PERF = "perf report -f -i $DATA --stdio --group --no-children"
_PERF_TABLE = f"{_PERF} --sort sym,dso -g none"
_PERF_GRAPH = f"{_PERF} --sort sym,dso -g folded,0,caller --no-inline"
_PERF_LINES = f"{_PERF} --sort srcline -g none"
_PERF_INLINE = f"{_PERF} --sort sym,dso -g folded,0,caller --inline"
_PERF_FOLDED = "perf script -f -i $DATA --no-inline -F event,ip,sym | awk -f $BENCH/fold.awk"
_PERF_ANNOTATE = "perf annotate -f -i $DATA --stdio --group"
_PERF_MEMORY = "perf mem report -f -i $DATA --stdio"
_ANNOTATE = "$TDREPORT annotate $DATA"
_FIND_HOTTEST = f"""{_ANNOTATE} --format json | grep -m1 '"name"' | cut -d'"' -f4 >hottest"""
_TABLE = "$TDREPORT $DATA"
_SVG = "$TDREPORT $DATA -o report.svg"
_SAVE = "$TDREPORT $DATA -o saved.tdp"

BESIDE_PERF = [
    Case("default-table", "events", _TABLE, _PERF_TABLE),
    Case("default-csv", "events", f"{_TABLE} --format csv", _PERF_TABLE),
    Case("default-svg", "events", _SVG, _PERF_GRAPH),
    Case("default-top-down", "top-down-events", _TABLE, _PERF_TABLE),
    Case("table", "million", _TABLE, _PERF_TABLE),
    Case("table-callers", "million", f"{_TABLE} --format csv --top 20", _PERF_TABLE),
    Case("table-top-down", "top-down", _TABLE, _PERF_TABLE),
    Case("svg", "million", _SVG, _PERF_GRAPH),
    Case("zstd", "zstd", _SVG, _PERF_GRAPH),
    Case("dwarf", "dwarf", _SVG, _PERF_GRAPH),
    Case("short-dwarf", "short-dwarf", _SVG, _PERF_GRAPH),
    Case("build", "build", _SVG, _PERF_GRAPH),
    Case("build-table", "build", _TABLE, _PERF_TABLE),
    Case("sparse-build", "sparse-build", _SVG, _PERF_GRAPH),
    Case("lines", "debug-info", f"{_TABLE} --by line", _PERF_LINES),
    # perf 6.1 finds inlined frames only in stacks that it unwinds itself.
    Case("inline", "debug-info-dwarf", f"{_TABLE} --inline", _PERF_INLINE),
    Case("annotate", "million", _ANNOTATE, _PERF_ANNOTATE),
    # perf lists every function, unless it is told which.
    Case(
        "annotate-one",
        "million",
        _ANNOTATE,
        f'{_PERF_ANNOTATE} -s "$$(cat hottest)"',
        before=_FIND_HOTTEST,
    ),
    Case("loops", "million", f"{_TABLE} --by loop", _PERF_TABLE),
    Case("mix", "million", f"{_TABLE} --mix", _PERF_TABLE),
    Case("save", "million", _SAVE, _PERF_TABLE),
    Case("memory", "memory-million", _TABLE, _PERF_MEMORY),
    Case("memory-data", "memory-million", f"{_TABLE} --by data", _PERF_MEMORY),
    Case("openmp", "openmp-million", _TABLE, _PERF_TABLE),
    Case("openmp-activity", "openmp-million", f"{_TABLE} --by activity", _PERF_TABLE),
    Case("small-table", "thousand", _TABLE, _PERF_TABLE),
    Case("small-svg", "thousand", _SVG, _PERF_GRAPH),
    Case("folded", "million", f"{_TABLE} -o report.folded", _PERF_FOLDED),
    Case("large-table", "ten-million", _TABLE, _PERF_TABLE),
    # perf's call graphs would need about 50 GB here, so its table stands in.
    Case("large-svg", "ten-million", _SVG, _PERF_TABLE),
    Case(
        "large-stdin",
        "ten-million-pipe",
        "cat $DATA | $TDREPORT -",
        "cat $DATA | " + _PERF_TABLE.replace("$DATA", "-"),
    ),
    Case("threads", "threads", _SVG, _PERF_GRAPH),
    Case("mappings", "mappings", _TABLE, _PERF_TABLE),
]

# Each of these runs at every size, which takes the place of {} in its recording's name.
SIZES = ["thousand", "million", "ten-million"]
SCALING = [
    Case("scaling-table", "{}", _TABLE),
    Case("scaling-loops", "{}", f"{_TABLE} --by loop"),
    Case("scaling-mix", "{}", f"{_TABLE} --mix"),
    Case("scaling-annotate", "{}", _ANNOTATE),
    Case("scaling-save", "{}", _SAVE),
    Case("scaling-open", "{}", "$TDREPORT saved.tdp", before=_SAVE),
    Case("scaling-openmp", "openmp-{}", _TABLE),
    Case("scaling-activity", "openmp-{}", f"{_TABLE} --by activity"),
    Case("scaling-memory", "memory-{}", _TABLE),
    Case("scaling-data", "memory-{}", f"{_TABLE} --by data"),
]


def _interface(name: str, arguments: str, before: str = "") -> Case:
    # The simulated recording, because only it has top-down events for every chart to draw.
    return Case(name, "top-down", "$TDREPORT " + arguments, before=before)


_FORMATS = "png pdf html json csv md tex folded tdp pb.gz".split()
_CHARTS = "breakdown flame tree timeline".split()
_ROWS = "dso process thread cpu activity total".split()

# The others are measured against this one.
FULL_SVG = _interface("full-svg", "$DATA -o report.svg")
INTERFACES = [
    FULL_SVG,
    _interface("terminal", "$DATA"),
    *(_interface(f"format-{suffix}", f"$DATA -o report.{suffix}") for suffix in _FORMATS),
    *(_interface(f"chart-{chart}", f"$DATA --chart {chart} -o report.svg") for chart in _CHARTS),
    *(_interface(f"by-{rows}", f"$DATA --by {rows}") for rows in _ROWS),
    _interface("children", "$DATA --children"),
    _interface("raw", "$DATA --raw -o report.svg"),
    _interface("filter-symbols", "$DATA --symbols f0,f1,f2 -o report.svg"),
    _interface("filter-dsos", "$DATA --dsos zipf -o report.svg"),
    _interface("filter-comms", "$DATA --comms zipf --cpu 0 -o report.svg"),
    _interface("filter-time", "$DATA --time 10%-60% -o report.svg"),
    _interface("compare", "compare $DATA $DATA --labels a,b -o report.svg"),
    _interface("saved-table", "saved.tdp", _SAVE),
    _interface("saved-svg", "saved.tdp -o report.svg", _SAVE),
]
VENDOR_MODEL = _interface("vendor-model", "$DATA --model $MODEL -o report.svg")
