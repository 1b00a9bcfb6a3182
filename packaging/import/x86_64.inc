#define PROTECTION_PROPERTY 0xc0000002

/* r11 carries no argument, and tells bind_and_jump the slot. */
.macro jump_through slot, unbound
    endbr64
    jmpq *\slot(%rip)
\unbound:
    endbr64
    leaq \slot(%rip), %r11
    jmp bind_and_jump
.endm

/* Each argument register, and its place in the frame. */
.macro each_argument action
    .set .Lplace, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    \action %\register
    .set .Lplace, .Lplace + 8
    .endr
.endm

.macro save register
    movq \register, .Lplace(%rsp)
.endm

.macro restore register
    movq .Lplace(%rsp), \register
.endm

    .text
    .type bind_and_jump, %function
bind_and_jump:
    .cfi_startproc
    subq $120, %rsp
    .cfi_adjust_cfa_offset 120
    each_argument save
    movq 8(%r11), %rdi
    movq %r11, %rsi
    call gpushim_import@PLT
    each_argument restore
    addq $120, %rsp
    .cfi_adjust_cfa_offset -120
    jmpq *%rax
    .cfi_endproc
    .size bind_and_jump, . - bind_and_jump
