# In assembly, so that the tests know every instruction, loop and line.
    .file 1 "nest.c"
    .text
    .globl main
    .type main, @function
main:
    .loc 1 2
again:
    call nest
returned:
    .loc 1 3
    dec %ebx
    jne again
    ret
    .size main, .-main

    .type nest, @function
nest:
    .loc 1 10
    xor %eax, %eax
outer:
    .loc 1 11
    mov %rsi, %rcx
inner:
    .loc 1 12
    mov (%rdi), %rdi
loaded:
    .loc 1 13
    addsd %xmm1, %xmm0
added:
    .loc 1 14
    dec %rcx
    jne inner
left:
    .loc 1 15
    test %rdx, %rdx
    js nest.cold
back:
    .loc 1 16
    inc %r8
wide:
    .loc 1 17
    vmulpd %ymm2, %ymm3, %ymm3
multiplied:
    dec %r9
    .loc 1 18
    jne wide
    .loc 1 19
    dec %rdx
    jne outer
    ret
    .size nest, .-nest

    .type nest.cold, @function
nest.cold:
    .loc 1 20
    lock incq (%r10)
locked:
    .loc 1 21
    jmp back
    .size nest.cold, .-nest.cold
    .section .note.GNU-stack, "", @progbits
