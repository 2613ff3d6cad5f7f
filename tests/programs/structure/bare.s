# SPDX-License-Identifier: BSD-3-Clause
# Hand-written x86-64 with no types, sizes or CFI. It is analysed, never run.
        .text
        .globl  kernel, checked, give_up
kernel:
        xor     %eax, %eax
again:
        add     %rdi, %rax
        dec     %rdi
        jnz     again
        ret

# No symbol covers this function.
        .p2align 4
        mov     $7, %eax
        ret

# If the calls returned, each would fall into a jump backwards.
        .p2align 4
checked:
        test    %edi, %edi
        js      2f
1:      cmp     $9, %edi
        ja      3f
        je      4f
        ret
3:      call    abort@PLT
2:      neg     %edi
        jmp     1b
4:      call    .Lgive_up
        jmp     1b

        .p2align 4
        .type   give_up, @function
give_up:
.Lgive_up:
        push    %rax
        call    exit@PLT
        .size   give_up, . - give_up

        .section .note.GNU-stack, "", @progbits
