// Each instruction's comment has the right answer: its kind, and its slot.
        .text
        .type   framed, %function
framed:
        ldr     x0, [x29]                       //= none
        stp     x29, x30, [sp, -48]!            //= store
        mov     x29, sp                         //= none
        stp     x19, x20, [sp, 16]              //= store [sp, #0x10]
        ldp     x19, x20, [sp, 16]              //= load [sp, #0x10]
        stur    w0, [x29, -4]                   //= store [x29, #-4]
        ldrsw   x0, [x29, 40]                   //= load [x29, #0x28]
        st1     {v0.s}[1], [sp]                 //= store [sp]
        ldr     x0, [x1]                        //= none
        add     x0, sp, 8                       //= none
        prfm    pldl1keep, [sp]                 //= none
        bl      frameless                       //= none
        ldp     x29, x30, [sp], 48              //= load
        ret                                     //= none
        .size   framed, . - framed

        .type   frameless, %function
frameless:
        stp     x29, x30, [sp, -48]!            //= store
        add     x29, sp, 32                     //= none
        mov     x29, x0                         //= none
        ldr     x0, [x29, 8]                    //= none
        ret                                     //= none
        .size   frameless, . - frameless
