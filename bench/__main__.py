"""Times tdreport beside perf, and prints the tables of docs/performance.md."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from string import Template

from bench.cases import BESIDE_PERF, FULL_SVG, INTERFACES, SCALING, SIZES, VENDOR_MODEL, Case
from bench.measure import Cost, measure, run_once, warm
from bench.recordings import Recordings
from bench.table import print_table

_BENCH = Path(__file__).resolve().parent


class Runner:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.recordings = Recordings(options.folder.resolve(), options.scale)
        self._repeats: int = options.repeats
        self._scratch = scratch
        paths = {"TDREPORT": options.tdreport, "MODEL": options.vendor_model, "BENCH": _BENCH}
        self._words = {name: shlex.quote(str(p.resolve())) for name, p in paths.items() if p}

    def costs(self, case: Case) -> list[Cost]:
        """Ours, and then the peer's if the case has one."""
        recording = self.recordings.get(case.recording)
        words = {**self._words, "DATA": shlex.quote(str(recording))}
        commands = [Template(each).substitute(words) for each in (case.ours, case.peer) if each]
        print(f"{case.name}:", *commands, sep="\n  ", file=sys.stderr)
        warm(recording)
        if case.before:
            run_once(Template(case.before).substitute(words), self._scratch)
        return measure(commands, self._scratch, self._repeats)


def _seconds(cost: Cost) -> str:
    digits = 3 if cost.seconds < 1 else 2
    return ("" if cost.megabytes else "over ") + f"{cost.seconds:.{digits}f} s"


def _megabytes(cost: Cost) -> str:
    return f"{cost.megabytes:.0f} MB" if cost.megabytes else "-"


def _command(case: Case) -> str:
    command = Template(case.ours).substitute(TDREPORT="tdreport", DATA="FILE", MODEL="intel.json")
    return f"`{command}`"


def _beside_perf(runner: Runner, case: Case) -> list[str]:
    ours, peer = runner.costs(case)
    size = runner.recordings.get(case.recording).stat().st_size / 1e6
    return [
        case.name,
        f"{case.recording}, {size:.{0 if size >= 10 else 1}f} MB",
        _seconds(ours),
        _seconds(peer),
        ("" if peer.megabytes else "over ") + f"{peer.seconds / ours.seconds:.1f}x",
        _megabytes(ours),
        _megabytes(peer),
        f"{ours.megabytes / peer.megabytes:.2f}" if ours.megabytes and peer.megabytes else "-",
    ]


def _interface(runner: Runner, case: Case, full_svg: Cost) -> list[str]:
    cost = full_svg if case == FULL_SVG else runner.costs(case)[0]
    ratio = f"{cost.seconds / full_svg.seconds:.2f}"
    return [case.name, _command(case), _seconds(cost), _megabytes(cost), ratio]


def _scaling(runner: Runner, case: Case) -> list[str]:
    sized = [replace(case, recording=case.recording.format(size)) for size in SIZES]
    costs = [runner.costs(each)[0] for each in sized]
    return [case.name, _command(case), *(f"{_seconds(cost)}, {_megabytes(cost)}" for cost in costs)]


def _machine() -> str:
    name = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    perf = subprocess.run(["perf", "--version"], capture_output=True, text=True, check=True)
    cpus = len(os.sched_getaffinity(0))
    return f"{name[1] if name else os.uname().machine}, {cpus} CPUs, {perf.stdout.strip()}."


def _parse_options() -> argparse.Namespace:
    names = [case.name for case in (*BESIDE_PERF, *SCALING, *INTERFACES, VENDOR_MODEL)]
    parser = argparse.ArgumentParser(
        prog="python3 -m bench", description=__doc__, epilog="Cases: " + " ".join(names)
    )
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="default: all")
    add("--folder", type=Path, default=Path("build/bench-data"), help="keeps the recordings")
    add("--tdreport", type=Path, default=Path("build/cli/tdreport"))
    add("--vendor-model", type=Path, help="Intel's sapphirerapids_metrics.json")
    add("--repeats", type=int, default=5)
    add("--scale", type=float, default=1, help="of recordings that the folder does not yet hold")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error("no such case: " + ", ".join(sorted(unknown)))
    if VENDOR_MODEL.name in options.cases and not options.vendor_model:
        parser.error(f"the case {VENDOR_MODEL.name} needs --vendor-model")
    return options


def main() -> None:
    options = _parse_options()

    def chosen(cases: Sequence[Case]) -> list[Case]:
        return [case for case in cases if not options.cases or case.name in options.cases]

    print(_machine())
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(options, Path(scratch))
        if cases := chosen(BESIDE_PERF):
            titles = ["Case", "Recording", "tdreport", "perf", "Speed-up"]
            titles += ["Memory", "perf's", "Ratio"]
            print_table(titles, (_beside_perf(runner, case) for case in cases))
        if cases := chosen(SCALING):
            print_table(["Case", "Command", *SIZES], (_scaling(runner, case) for case in cases))
        if cases := chosen(INTERFACES + [VENDOR_MODEL] * bool(options.vendor_model)):
            full_svg = runner.costs(FULL_SVG)[0]
            titles = ["Case", "Command", "Time", "Memory", "Times the full SVG"]
            print_table(titles, (_interface(runner, case, full_svg) for case in cases))


if __name__ == "__main__":
    main()
