"""Boundaries, kinds and targets, against objdump."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.disassembly.dumping import DUMP, Elf, assemble
from tests.disassembly.objdump import batches, compare
from tests.harness import WRAPPER, run

# The text, which is also what is assembled; the kind; the flags of dump.c; the vector's bits.
X86 = """
mov 0x8(%rax),%rax | load r 0
add (%rdi),%eax | load rc 0
add %eax,(%rdi) | load rwc 0
cmpq $0x0,0x8(%rsi) | load rc 0
mov %fs:0x28,%rax | load r 0
pop %rbx | load r 0
push %rbx | store w 0
sete (%rax) | store w 0
movsd %xmm0,(%rax) | store w 0
movsd %xmm0,%xmm1 | float - 0
rep movsb (%rsi),%es:(%rdi) | load rw 0
lea (%rax,%rax,2),%rax | integer - 0
nopl (%rax) | other - 0
prefetcht0 (%rax) | other - 0
lock xadd %rcx,(%rdx) | atomic rw 0
xchg %rax,(%rdx) | atomic rw 0
xchg %rcx,%rcx | integer - 0
divq (%rax) | divide r 0
sqrtsd %xmm1,%xmm0 | divide f 0
vdivps %ymm2,%ymm1,%ymm0 | divide f 256
addsd (%rax),%xmm0 | load rcf 0
mulpd %xmm1,%xmm0 | float f 128
xorps %xmm0,%xmm0 | float - 0
pminsd %xmm1,%xmm0 | integer - 0
vfmadd231pd (%rax){1to8},%zmm1,%zmm0 {%k1} | load rcf 512
vaddpd {rn-sae},%zmm2,%zmm1,%zmm0 | float f 512
vaddph %zmm2,%zmm1,%zmm0 | float f 512
vgatherdpd (%rax,%ymm1,8),%zmm0 {%k1} | load r 0
vscatterdpd %zmm0,(%rax,%ymm1,8) {%k1} | store w 0
tileloadd (%rax,%rbx),%tmm0 | load r 0
tilestored %tmm0,(%rax,%rbx) | store w 0
tdpbf16ps %tmm2,%tmm1,%tmm0 | float f 8192
tdpbssd %tmm2,%tmm1,%tmm0 | integer - 0
fmull (%rax) | load rcf 0
call *0x8(%rax) | branch r 0
jmp *%rax | branch - 0
"""
I386 = """
mov 0x8(%esp),%eax | load r 0
inc %eax | integer - 0
fstpl (%eax) | store w 0
"""
ARM64 = """
ldr x0, [x1], #0x8 | load r 0
ldar x0, [x1] | load r 0
stp q0, q1, [x3] | store w 0
prfm pldl1keep, [x0] | other - 0
ldaxr w0, [x1] | atomic r 0
stlxr w2, w0, [x1] | atomic w 0
ldaddal x0, x1, [x2] | atomic rw 0
casal x0, x1, [x2] | atomic rw 0
udiv x0, x1, x2 | divide - 0
fsqrt d0, d1 | divide f 0
fmadd d0, d1, d2, d3 | float f 0
fmul d0, d1, v2.d[1] | float f 0
fmla v0.2d, v1.2d, v2.d[0] | float f 128
fadd v0.2s, v1.2s, v2.2s | float f 64
fcmp d0, d1 | float - 0
bfi x0, x1, #3, #4 | integer - 0
fmla z0.d, p0/m, z1.d, z2.d | float f 1
st1d { z0.d }, p0, [x0, z1.d, lsl #3] | store w 0
ld1d { z0.d }, p0/z, [x0] | load r 0
histcnt z0.s, p0/z, z1.s, z2.s | integer - 0
retaa | branch - 0
"""


@pytest.mark.parametrize("arch", ["x86_64", "i686", "aarch64"])
def test_known_instructions(tmp_path: Path, arch: str) -> None:
    table = {"x86_64": X86, "i686": I386, "aarch64": ARM64}[arch]
    rows = [tuple(line.split(" | ")) for line in table.strip().splitlines()]
    function = assemble(tmp_path, arch, "\n".join(text for text, _ in rows)).function("f")
    found = function.instructions.values()
    assert [(it.text, f"{it.kind} {it.flags or '-'} {it.bits}") for it in found] == rows


def test_other_architectures_are_refused() -> None:
    result = run(*WRAPPER, DUMP, "ppc64le", __file__, input="show i", status=1)
    assert "cannot decode instructions of ppc64le" in result.stderr


def test_decoding_is_in_step_after_data(tmp_path: Path) -> None:
    elf = assemble(tmp_path, "x86_64", "jmp after; .byte 6, 0x48, 0xb8; after: .fill 9, 1, 0x90")
    code = elf.function("f").instructions
    assert code[elf.symbols["f"] + 2].text == "(bad)"
    assert [it.text for at, it in code.items() if at >= elf.symbols["after"]] == ["nop"] * 9


def check_library(path: Path, every: int, at_least: int) -> None:
    elf = Elf(path)
    found = [pair for batch in batches(elf, 50)[::every] for pair in compare(elf, batch)]
    assert Counter(fault for fault, _ in found)[None] >= at_least
    assert [texts for fault, texts in found if fault] == []


@pytest.mark.parametrize("compiler", ["x86_64-linux-gnu-gcc", "aarch64-linux-gnu-gcc"])
def test_some_of_libc(compiler: str) -> None:
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    check_library(Path(run(compiler, "-print-file-name=libc.so.6").stdout.strip()), 15, 10000)


@pytest.mark.slow
def test_some_of_openblas() -> None:
    (library,) = Path("/usr/lib").glob("*/openblas-serial/libopenblas-r*.so")
    check_library(library, 12, 100000)
