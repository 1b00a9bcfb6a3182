/* The import library: every driver function as a jump through a slot. A slot first leads to gpushim_import.
 *
 * The names are hidden, so that each program or library has its own, and weak, so that it can define some itself. */

#if defined(__x86_64__)
#include "x86_64.inc"
#elif defined(__aarch64__)
#include "aarch64.inc"
#else
#error "libgpushim runs on x86_64 and aarch64"
#endif

/* The slot is followed by the address of the name. */
.macro function name
    .text
    .weak \name
    .hidden \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
    jump_through .Lslot_\name, .Lunbound_\name
    .cfi_endproc
    .size \name, . - \name

    .section .rodata
.Lname_\name:
    .asciz "\name"

    .data
    .p2align 3
.Lslot_\name:
    .quad .Lunbound_\name, .Lname_\name
.endm

/* The Makefile writes this from the registry. */
#include "functions.inc"

.section .note.GNU-stack, "", %progbits

/* Without this note, the linker would turn control-flow protection off for the whole program. */
.section .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5
    .asciz "GNU"
    .long PROTECTION_PROPERTY, 4, 3, 0
