#define PROTECTION_PROPERTY 0xc0000000
/* `bti c`, in the spelling that older assemblers know. */
#define BRANCH_TARGET hint 34

/* x16 carries no argument, and tells bind_and_jump the slot. */
.macro jump_through slot, unbound
    BRANCH_TARGET
    adrp x16, \slot
    add x16, x16, :lo12:\slot
    ldr x17, [x16]
    br x17
\unbound:
    BRANCH_TARGET
    b bind_and_jump
.endm

.macro each_argument action
    \action x0, x1, [sp, 16]
    \action x2, x3, [sp, 32]
    \action x4, x5, [sp, 48]
    \action x6, x7, [sp, 64]
    \action d0, d1, [sp, 80]
    \action d2, d3, [sp, 96]
    \action d4, d5, [sp, 112]
    \action d6, d7, [sp, 128]
.endm

    .text
    .type bind_and_jump, %function
bind_and_jump:
    .cfi_startproc
    stp x29, x30, [sp, -144]!
    .cfi_adjust_cfa_offset 144
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    each_argument stp
    ldr x0, [x16, 8]
    mov x1, x16
    bl gpushim_import
    mov x17, x0
    each_argument ldp
    ldp x29, x30, [sp], 144
    .cfi_adjust_cfa_offset -144
    .cfi_restore x29
    .cfi_restore x30
    br x17
    .cfi_endproc
    .size bind_and_jump, . - bind_and_jump
