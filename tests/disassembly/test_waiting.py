"""The slow instruction gets the samples: on this CPU, and with samples placed as others may."""

from pathlib import Path

import pytest

from bench.waits import measure, slow_lines
from tests.disassembly.dumping import assemble
from tests.harness import BUILD

# In each, `slow` should get the samples at `here`. Blocks that run have a few samples at `ran`.
CASES = {
    "straight": "slow: mov (%rdi),%rdi; here: ret",
    "entry": "slow: here: push %rbx; ret",
    "return address": "slow: call *%rax; here: ret",
    "padding": "slow: mov (%rdi),%rdi; nop; nop; here: ret",
    "string": "inc %eax; slow: here: rep movsb; ret",
    "fused": "here: add $64,%rdi; slow: cmp %rax,(%rdi); jne here; ret",
    "latch": "mov (%rdi),%rax; nop; here: inc %eax; ran: dec %ecx; slow: jnz here; ret",
    "latch alone": "mov (%rdi),%rdi; mov (%rdi),%rax; here: dec %ecx; slow: jnz here; ret",
    "filler": "slow: jmp here; nop; nop; here: ret",
    "join": "1: test $1,%cl; ran: jz here; slow: mov (%rdi),%rdi; here: dec %ecx; jnz 1b; ret",
    "join with a load from the stack": "1: cmp %eax,8(%rsp); jz here; slow: mov (%rdi),%rdi;"
    "here: dec %ecx; jnz 1b; ret",
    "join with a load that never runs": "1: inc %eax; busy: test %eax,%eax; slow: jnz here;"
    "mov (%rdi),%rdi; here: dec %ecx; jnz 1b; ret",
}


@pytest.mark.parametrize("case", CASES)
def test_placed_samples(tmp_path: Path, case: str) -> None:
    elf = assemble(tmp_path, "x86_64", CASES[case])
    counts = {"here": 1000, "ran": 10, "busy": 1500}
    samples = {elf.symbols[label]: n for label, n in counts.items() if label in elf.symbols}
    charges = elf.function("f", samples).charges
    assert sum(charges.values()) == pytest.approx(sum(samples.values()))
    assert charges[elf.symbols["slow"]] > 900


def test_a_join_on_arm64(tmp_path: Path) -> None:
    body = "1: tbz w2, 0, here; slow: ldr x0, [x0]; here: subs w2, w2, 1; b.ne 1b; ret"
    elf = assemble(tmp_path, "aarch64", body)
    assert elf.function("f", {elf.symbols["here"]: 100}).charges[elf.symbols["slow"]] > 95


def test_a_division_takes_nothing_from_a_load(tmp_path: Path) -> None:
    elf = assemble(tmp_path, "x86_64", "div %rsi; load: mov (%rax),%rax; end: ret")
    charges = elf.function("f", {elf.symbols["load"]: 100, elf.symbols["end"]: 100}).charges
    assert charges == {elf.symbols["f"]: 100, elf.symbols["load"]: 100}


@pytest.mark.parametrize(
    "kernel",
    [
        pytest.param(name, marks=[] if name in ("join_cheap", "atomic") else [pytest.mark.slow])
        for name in slow_lines()
    ],
)
def test_real_samples(tmp_path: Path, kernel: str) -> None:
    program = tmp_path / "waits"
    program.symlink_to(BUILD / "fixtures" / "workloads" / "waits")
    assert measure(program, kernel, slow_lines()[kernel], 0.25).charged >= 85
