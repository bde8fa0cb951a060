"""Proves which line each kernel of fixtures/workloads/waits.c waits on, and who gets its samples.

python3 -m bench.waits [--compilers gcc clang] [--levels 1 2 3] [--listing] [KERNEL...]
"""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tests.disassembly.dumping import Elf
from tests.harness import SOURCE, perf_record, run

WORKLOAD = SOURCE / "fixtures" / "workloads" / "waits.c"


class Shares(NamedTuple):
    """The slow line's percent of its function's samples."""

    sampled: float
    charged: float
    listing: str


def slow_lines(source: Path = WORKLOAD) -> dict[str, int]:
    return {
        name: number
        for number, line in enumerate(source.read_text().splitlines(), 1)
        for name in re.findall(r"SLOW.*/\* (\w+) \*/", line)
    }


def build(program: Path, compiler: str, *flags: str, source: Path = WORKLOAD) -> Path:
    run(compiler, "-gdwarf-4", f"-I{SOURCE}", *flags, source, "-o", program, "-lm")
    return program


def measure(program: Path, kernel: str, slow_line: int, seconds: float) -> Shares:
    timer = ("-e", "cpu-clock:u", "-F", 10000)
    recording = perf_record(program.with_suffix(".data"), *timer, program, kernel, seconds)
    script = run("perf", "script", "-i", recording, "-F", "ip,sym,symoff").stdout
    elf = Elf(program)
    offsets = re.findall(rf" {kernel}\+(\w+)", script)
    samples = Counter(elf.symbols[kernel] + int(offset, 16) for offset in offsets)
    function = elf.function(kernel, samples)
    lines = elf.lines(function.instructions)

    def share(counts: Mapping[int, float]) -> float:
        return 100 * sum(n for at, n in counts.items() if lines[at] == slow_line) / len(offsets)

    listing = "\n".join(
        f"{samples[at]:6} {function.charges.get(at, 0):6.0f} {lines[at]:4} {at:6x} {decoded.text}"
        for at, decoded in function.instructions.items()
    )
    return Shares(share(samples), share(function.charges), listing)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*")
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang"])
    parser.add_argument("--levels", nargs="+", default=["2"])
    parser.add_argument("--source", type=Path, default=WORKLOAD)
    parser.add_argument("--listing", action="store_true", help="show instructions' samples")
    options = parser.parse_args()
    lines = slow_lines(options.source)
    print(f"{'':24}{'ns/step':>8}{'cured':>8}{'perf %':>8}{'ours %':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for compiler, level in ((c, f"-O{n}") for c in options.compilers for n in options.levels):
            slow = build(Path(folder, "slow"), compiler, level, source=options.source)
            cured = build(Path(folder, "cured"), compiler, level, "-DCURED", source=options.source)
            for kernel in options.kernels or lines:
                times = [float(run(program, kernel, 0.1).stdout) for program in (slow, cured)]
                shares = measure(slow, kernel, lines[kernel], 0.4)
                figures = "".join(f"{n:8.1f}" for n in (*times, shares.sampled, shares.charged))
                print(f"{compiler:6}{level:4}{kernel:14}{figures}", flush=True)
                if options.listing:
                    print(shares.listing)


if __name__ == "__main__":
    main()
