"""Edges and loops, against what compilers say of their own code, and on made-up shapes."""

import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.disassembly.compilers import Compiled, compile_with_labels, differences, natural_loops
from tests.disassembly.dumping import DUMP, assemble
from tests.harness import WRAPPER, run

HERE = Path(__file__).parent
ARM_CLANG = "clang --target=aarch64-linux-gnu"


def compiled(command: str, folder: Path) -> tuple[Compiled, Path]:
    if not shutil.which(command.split()[0]):
        pytest.skip(f"needs {command.split()[0]}")
    source = HERE / ("loops.f90" if "fortran" in command else "loops.c")
    return compile_with_labels(command.split(), source, folder), source


@pytest.mark.parametrize(
    "command",
    [
        "gcc -O0 -fPIC",
        "gcc -O2 -fPIC",
        "gcc -O2 -fno-pic",
        "clang -O2 -fPIC",
        "clang -O0 -fno-pic",
        "gfortran -O3 -fPIC",
        "aarch64-linux-gnu-gcc -O2 -fPIC",
        f"{ARM_CLANG} -O2 -fPIC",
    ],
)
def test_loops_and_tables_are_the_compilers(tmp_path: Path, command: str) -> None:
    code, _ = compiled(command, tmp_path)
    verdicts = Counter(verdict for verdict, _ in differences(code))
    assert verdicts.pop("same") >= 4
    assert verdicts.pop("irreducible", 0) <= 1
    assert not verdicts

    entries = re.findall(
        r"\.(?:long|quad|byte|[24]byte|h?word)\s+\(?(\.L(?:BB)?\d\w*)", code.assembly
    )
    cases = {code.elf.symbols[label] for label in entries}
    found = {
        target
        for function in code.functions
        for source, target in function.edges
        if re.match(r"jmp \*|br ", function.instructions[source].text)
    }
    # A case that cannot happen may point past its function.
    assert found == {at for at in cases if any(at in f.instructions for f in code.functions)}


@pytest.mark.parametrize(
    "command", ["gcc -O0", "gcc -O2", "clang -O2", "gfortran -O2", "aarch64-linux-gnu-gcc -O2"]
)
def test_a_loops_test_has_its_line(tmp_path: Path, command: str) -> None:
    code, source = compiled(f"{command} -fPIC -gdwarf-4", tmp_path)
    marked = {
        (number, int(depth))
        for number, line in enumerate(source.read_text().splitlines(), 1)
        for depth in re.findall(r"depth (\d)", line)
    }
    loops = [loop for function in code.functions for loop in function.loops]
    lines = code.elf.lines(loop.test for loop in loops)
    assert {(lines[loop.test], loop.depth) for loop in loops} == marked


@pytest.mark.parametrize(
    "body, depths",
    [
        pytest.param("jz 2f; 1: pop %rbx; ret; 2: inc %eax; jmp 1b", [], id="shared epilogue"),
        pytest.param("1: dec %eax; jz 1b; dec %ebx; jnz 1b; ret", [1], id="shared header"),
        pytest.param("jz 2f; 1: inc %eax; 2: dec %ebx; jnz 1b; ret", [1], id="two ways in"),
        pytest.param("jmp 2f; 1: call g; 2: dec %ebx; jnz 1b; ret; g: ret", [1], id="call returns"),
        pytest.param("jmp 2f; 1: call abort; 2: jnz 1b; ret; abort: ud2", [], id="final by name"),
        pytest.param("jmp 2f; 1: call f-9; 2: jnz 1b; call f-9", [], id="final by place"),
        pytest.param("jz 3f; 1: js 2f; ret; 2: call f-9; 3: jmp 1b", [], id="final by shape"),
        pytest.param("1: add %rbx,%rax; jmp *%rax; inc %ecx; jmp 1b", [1], id="unknown table"),
        pytest.param("1: mov (%rbx),%rax; jmp *%rax; inc %ecx; jmp 1b", [], id="tail call"),
        pytest.param("ret; 1: dec %eax; jnz 1b; ret", [1], id="handler"),
    ],
)
def test_shapes(tmp_path: Path, body: str, depths: list[int]) -> None:
    assert [loop.depth for loop in assemble(tmp_path, "x86_64", body).function("f").loops] == depths


def test_random_graphs_have_their_natural_loops(tmp_path: Path) -> None:
    """Each block is a two-byte branch, and the last returns."""
    chance, size = random.Random(1), 9
    graphs = [[chance.randrange(size + 1) for _ in range(size)] for _ in range(500)]
    body = "".join(
        "".join(f".byte 0x74, {2 * (to - block - 1)}\n" for block, to in enumerate(graph)) + "ret\n"
        for graph in graphs
    )
    elf = assemble(tmp_path, "x86_64", body)
    starts = range(elf.symbols["f"], sum(elf.functions["f"][0]), 2 * size + 1)
    reducible = 0
    for graph, start, ours in zip(graphs, starts, elf.decode([(s, 2 * size + 1)] for s in starts)):
        if any(loop.irreducible for loop in ours.loops):
            continue
        reducible += 1
        loops = natural_loops({**{b: [b + 1, to] for b, to in enumerate(graph)}, size: []})
        for block in range(size):
            around = sorted((len(body), h) for h, body in loops.items() if block in body)
            index = ours.instructions[start + 2 * block].loop
            found = (ours.loops[index].header, ours.loops[index].depth) if index >= 0 else None
            assert found == ((start + 2 * around[0][1], len(around)) if around else None)
    assert 50 < reducible < len(graphs)


def huge_function(shape: str) -> tuple[bytes, int | None]:
    """About 10 MB of x86, and its number of loops."""
    n = 1000000
    if shape == "in a row":  # dec, a nop, and jnz to the dec
        return bytes.fromhex("48ffc8 0f1f440000 75f6") * n, n
    if shape == "nested":  # nops, then a jnz to each from the last to the first
        jumps = (b"\x0f\x85" + (-10 * (i + 1)).to_bytes(4, "little", signed=True) for i in range(n))
        return bytes.fromhex("0f1f4000") * n + b"".join(jumps), n
    if shape == "no tables":  # jz over jmp *(%rbx,%rax,8)
        return bytes.fromhex("7403 ff24c3") * 2 * n, 0
    return random.Random(1).randbytes(10 * n), None


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["in a row", "nested", "no tables", "junk"])
def test_ten_megabytes(tmp_path: Path, shape: str) -> None:
    """In quadratic time these would take hours."""
    code, n_loops = huge_function(shape)
    (tmp_path / "code").write_bytes(code)
    request = f"segment 0 0 {len(code):x}\npart 0 {len(code):x}\nshow -"
    output = run(*WRAPPER, DUMP, "x86_64", tmp_path / "code", input=request).stdout
    assert n_loops in (None, output.count("loop"))
