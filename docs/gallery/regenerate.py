"""Redraws the gallery: python3 -m docs.gallery.regenerate

The recordings are simulated, except for silicon.tdp. silicon.lmp says how that was made.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from fixtures.elf import write_binary
from fixtures.examples.__main__ import scaling
from fixtures.memory import intel_loads, source
from fixtures.perfdata import Group, Machine, Recording
from fixtures.simulator import Behaviour, Function, Method, Phase, Program
from fixtures.simulator import example, nested, simulate

HERE = Path(__file__).resolve().parent
COLUMN = "--width acm --dpi 150"
WIDE = "--width acm-wide --dpi 150"
README = "--width 4.6in --dpi 180"
SUITE = ["bfs", "cg", "dgemm", "fft", "hash", "lu", "md", "mg", "nbody", "sort", "spmv", "wave"]
TEAMS = [f"runs/t{2**i}.data" for i in range(5)]
RANKS = [f"rank-{rank}.data" for rank in range(16)]

PICTURES = {
    "report": "hydro.data --width 12.5in --dpi 128",
    "breakdown": f"hydro.data --chart breakdown {COLUMN}",
    "breakdown-grey": f"hydro.data --chart breakdown --grey {COLUMN}",
    "breakdown-hybrid": f"hybrid.data --chart breakdown --level 1 --top 4 {COLUMN}",
    "breakdown-blended": f"blended.data --chart breakdown --level 1 --children {COLUMN}",
    "flame": f"hydro.data --chart flame {WIDE}",
    "flame-grey": f"hydro.data --chart flame --grey --bare {WIDE}",
    "flame-fill": f"hydro.data --chart flame --fill --level 1 {WIDE}",
    "flame-weight": f"hydro.data --chart flame --weight memory_bound --inverted --icicle {WIDE}",
    "tree": f"hydro.data --chart tree --function hydro::CsrMatrix<double>::multiply {COLUMN}",
    "timeline": f"hydro.data --chart timeline {COLUMN}",
    "timeline-threads": f"threads.data --chart timeline --by thread {WIDE}",
    "latency": f"memory.data --chart latency {COLUMN}",
    "memory-grey": f"memory.data --chart memory --grey {COLUMN}",
    "suite": f"compare {' '.join(f'{name}.data' for name in SUITE)} --chart breakdown {WIDE}",
    "absolute": f"compare hydro.data tuned.data --chart breakdown --absolute --top 3 {COLUMN}",
    "differential": f"compare hydro.data tuned.data --chart flame --weight memory_bound {WIDE}",
    "comparison": "compare hydro.data tuned.data --top 3 --width 900px",
    "ranks": f"{' '.join(RANKS)} --top 5 --width 900px",
    "scaling": f"compare {' '.join(TEAMS)} --chart scaling {COLUMN}",
    "waiting": f"runs/t8.data --chart timeline --level 1 {COLUMN}",
    "lammps": "silicon.tdp --title LAMMPS --width 12.5in --dpi 128",
    "readme-real": f"silicon.tdp --chart flame {README}",
    "readme-simulated": f"hydro.data --chart breakdown --level 1 --top 5 {README}",
}

LATENCIES = {"l1": 36, "fill_buffer": 90, "l2": 40, "l3": 110, "dram": 310, "remote_dram": 520}
# Each function's samples at those levels.
LOADS = {
    "multiply": [150, 900, 300, 1100, 2600, 1500],
    "relax": [100, 1500, 400, 500, 900, 0],
    "exchange": [40, 100, 30, 250, 60, 420],
    "lookup": [300, 60, 700, 900, 40, 0],
    "reduce": [200, 420, 160, 90, 0, 0],
}

PAPER_PARTS = {
    "breakdown.pdf": "--chart breakdown --top 6",
    "flame.pdf": "--chart flame --grey",
    "timeline.pdf": "--chart timeline",
    "table.tex": "--chart breakdown --top 6 --level 1",
}


def benchmark(name: str, seed: int) -> Program:
    """A program of three functions, with a random mix of bottlenecks."""
    rng = random.Random(seed)
    parts = [Function(f"{name}_{i}", 1 / (i + 1), Behaviour.draw(rng)) for i in range(3)]
    return Program(name, [Phase(parts, callers=["main"], run=5)])


def record_loads(folder: Path) -> None:
    rng, binary = random.Random(1), write_binary(folder / "sparse", list(LOADS))
    machine = Machine(cpuid="GenuineIntel,6,143,8")
    recording = Recording([Group([intel_loads(30)], read=False)], machine)
    recording.mmap(binary.path, binary.start, binary.length)
    for name, counts in LOADS.items():
        for (level, usual), count in zip(LATENCIES.items(), counts):
            for _ in range(count):
                latency = max(31, round(usual * rng.lognormvariate(0, 0.3)))
                recording.sample(binary.addresses[name], weight=latency, source=source(level))
    recording.write(folder / "memory.data")


def record(folder: Path) -> None:
    record_loads(folder)
    spr = "sapphirerapids"
    simulate(folder / "hydro.data", example(), spr, Method(level=3), 24000)
    simulate(folder / "tuned.data", example(pressure=0.4), spr, Method(level=3), 21000, seed=2)
    simulate(folder / "threads.data", example(threads=4), "zen4", Method(level=1), 16000)
    simulate(folder / "hybrid.data", example(threads=4), "alderlake", Method(), 8000)
    simulate(folder / "blended.data", nested(phases=2), spr, Method(), 6000)
    (folder / "runs").mkdir()
    scaling(folder / "runs")
    for rank, name in enumerate(RANKS):
        slow = rank == 11
        program = example(pressure=2 if slow else 1)
        simulate(folder / name, program, spr, Method(), 2500 if slow else 2000 + 7 * rank, rank)
    for seed, name in enumerate(SUITE):
        simulate(folder / f"{name}.data", benchmark(name, seed), spr, Method(), 1500 + 300 * seed)


def run(folder: Path, *command: str | Path) -> None:
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def typeset(program: Path, folder: Path) -> None:
    """Makes paper.pdf from `folder`'s hydro.data."""
    for name, options in PAPER_PARTS.items():
        caption = ["--bare", "-o", f"{name[:-4]}.caption.tex"] if name.endswith(".pdf") else []
        run(folder, program, "hydro.data", *options.split(), "--width", "acm", "-o", name, *caption)
    shutil.copy(HERE / "paper.tex", folder)
    for _ in ("labels", "references"):
        run(folder, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex")


def draw(program: Path, folder: Path) -> None:
    record(folder)
    shutil.copy(HERE / "silicon.tdp", folder)
    for name, options in PICTURES.items():
        run(folder, program, *options.split(), "-o", f"{name}.png")
    typeset(program, folder)
    run(folder, "pdftoppm", "-png", "-r", "120", "-singlefile", "paper.pdf", "paper")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=HERE.parent.parent / "build/cli/tdreport")
    parser.add_argument("--into", type=Path, default=HERE)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        draw(options.program.resolve(), folder)
        for picture in folder.glob("*.png"):
            small = options.into.resolve() / picture.name
            run(folder, "pngquant", "--force", "--nofs", "--output", small, "128", picture)


if __name__ == "__main__":
    main()
