// AArch64 functions that sign their return addresses. They are never run: tests make up samples at
// the marks, each of which becomes a symbol whose value is its distance from _start.
        .macro mark name
        .set at_\name, . - _start
        .endm

        .macro function name
        .globl \name
        .type \name, %function
\name:  .cfi_startproc
        .endm

        .macro end name
        .cfi_endproc
        .size \name, . - \name
        .endm

        .macro make_frame
        stp x29, x30, [sp, -16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov x29, sp
        .endm

        function _start
        .cfi_undefined x30
        bl outer
        mark start_return
        nop
        end _start

        function outer
        paciasp
        .cfi_negate_ra_state
        make_frame
        bl framed
        mark outer_return
        nop
        end outer

        function framed
        .cfi_b_key_frame
        pacibsp
        .cfi_negate_ra_state
        mark signed
        make_frame
        bl leaf
        mark framed_return
        nop
        mark body
        ldp x29, x30, [sp], 16
        .cfi_restore x29
        .cfi_restore x30
        .cfi_def_cfa_offset 0
        mark epilogue
        autibsp
        .cfi_negate_ra_state
        ret
        end framed

        function leaf
        mark leaf
        ret
        end leaf

        .globl bare
        .type bare, %function
bare:   mark bare
        ret
        .size bare, . - bare
