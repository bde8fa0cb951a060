"""What compilers say of the control flow that they emit, in comments of their assembly.

python3 -m tests.disassembly.compilers 'COMPILER FLAGS' SOURCE...   prints the differences
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator, NamedTuple

from tests.disassembly.dumping import Elf, Function
from tests.harness import run


class Compiled(NamedTuple):
    elf: Elf
    assembly: str
    functions: list[Function]


def compile_with_labels(command: list[str], source: Path, folder: Path) -> Compiled:
    """Links a file by itself, with every block's label left in the symbol table."""
    assembly, linked = folder / "code.s", folder / "code"
    clang = "clang" in command[0]
    run(
        *command,
        "-S",
        *(["-fno-integrated-as"] if clang else ["-dA"]),
        source,
        "-o",
        assembly,
        cwd=folder,
    )
    blocks = iter(range(1 << 30))
    text = re.sub(
        r"(?m)^(#|//) (%bb\.\d+:|BLOCK \d+)",
        lambda match: f".Lblock{next(blocks)}: {match[0]}",
        assembly.read_text(),
    )
    assembly.write_text(text)
    driver = "aarch64-linux-gnu-gcc" if "aarch64" in " ".join(command) else "gcc"
    fixed = ["-no-pie", "-Wl,--unresolved-symbols=ignore-all,-e0"]
    linking = fixed if "-fno-pic" in command else ["-shared", "-Wl,-Bsymbolic"]
    libraries = ["-nostartfiles", "-Wa,-L", "-Wl,--discard-none"]
    run(driver, *libraries, *linking, assembly, "-o", linked)
    elf = Elf(linked)
    names = re.findall(r"\.type\s+([\w.$]+), ?[@%]function", text)
    return Compiled(elf, text, elf.decode(elf.functions[n] for n in names if n in elf.functions))


def clang_loops(compiled: Compiled) -> set[tuple[int, int]]:
    """Each loop's header and depth."""
    pattern = r"(?m)^(\.L\w+):.*(?:\n\s+(?:#|//).*)*?Loop Header: Depth=(\d+)"
    found = re.findall(pattern, compiled.assembly)
    return {(compiled.elf.symbols[label], int(depth)) for label, depth in found}


def gcc_graphs(compiled: Compiled) -> Iterator[tuple[dict[int, int], dict[int, list[int]]]]:
    """For each function, its blocks' addresses and successors, without those of exceptions."""
    for text in compiled.assembly.split("\t.size"):
        pattern = r"(?s)(\.Lblock\d+): \S+ BLOCK (\d+).*?SUCC:([^\n]*)"
        blocks = re.findall(pattern, text)
        edges = r" (\d+)(?= |$)((?:(?! \d+(?: |$)).)*)"
        if blocks:
            yield {int(n): compiled.elf.symbols[label] for label, n, _ in blocks}, {
                int(n): [int(to) for to, flags in re.findall(edges, rest) if "EH" not in flags]
                for _, n, rest in blocks
            }


def natural_loops(successors: dict[int, list[int]]) -> dict[int, set[int]]:
    """By the definition: a header dominates a block that jumps to it."""

    def reach(starts: list[int], edges: dict[int, list[int]], barrier: int) -> set[int]:
        seen = {barrier}
        while starts:
            if (block := starts.pop()) not in seen:
                seen.add(block)
                starts += edges[block]
        return seen

    predecessors = {b: [a for a in successors if b in successors[a]] for b in successors}
    roots = [b for i, b in enumerate(successors) if i == 0 or not predecessors[b]]
    loops = {}
    for header in successors:
        undominated = reach(list(roots), successors, header) - {header}
        latches = [block for block in predecessors[header] if block not in undominated]
        if latches:
            loops[header] = reach(latches, predecessors, header)
    return loops


def gcc_loops(compiled: Compiled) -> set[tuple[int, int]]:
    found = set()
    for addresses, successors in gcc_graphs(compiled):
        loops = natural_loops(successors)
        for header in loops:
            found.add((addresses[header], sum(header in body for body in loops.values())))
    return found


def differences(compiled: Compiled) -> Iterator[tuple[str, int]]:
    """A verdict on each loop. Compilers report no irreducible ones, so those are set apart."""
    theirs = gcc_loops(compiled) if "BLOCK" in compiled.assembly else clang_loops(compiled)
    for function in compiled.functions:
        code = function.instructions
        padding = {at for at in code if code[at].text.startswith("nop")}

        def start(at: int) -> int:
            return min(a for a in code if a >= at and a not in padding)

        reported = {(start(at), depth) for at, depth in theirs if at in code}
        ours = {(start(loop.header), loop.depth) for loop in function.loops}
        tangled = any(loop.irreducible for loop in function.loops)
        for loop in ours | reported:
            if loop in ours and loop in reported:
                yield "same", loop[0]
            else:
                yield "irreducible" if tangled else "extra" if loop in ours else "missed", loop[0]


def main() -> None:
    verdicts: Counter[str] = Counter()
    for source in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            compiled = compile_with_labels(
                sys.argv[1].split(), Path(source).resolve(), Path(folder)
            )
            for verdict, address in differences(compiled):
                verdicts[verdict] += 1
                if verdict in ("extra", "missed"):
                    print(f"{source}: {verdict} at {address:x}")
    print(dict(verdicts))


if __name__ == "__main__":
    main()
