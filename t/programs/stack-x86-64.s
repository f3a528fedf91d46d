# Each instruction's comment has the right answer: its kind, and its slot.
        .text
        .type   frameless, @function
frameless:
        .cfi_startproc
        push    %rbp                            #= store
        .cfi_adjust_cfa_offset 8
        mov     %rsp, %rbp                      #= none
        mov     -8(%rbp), %rax                  #= none
        mov     %rax, 0x18(%rsp)                #= store 0x18(%rsp)
        mov     0x18(%rsp), %ecx                #= load 0x18(%rsp)
        addq    $1, (%rsp)                      #= store (%rsp)
        add     -16(%rsp), %rax                 #= load -0x10(%rsp)
        cmpq    $1, 8(%rsp)                     #= load 0x8(%rsp)
        testb   $1, 8(%rsp)                     #= load 0x8(%rsp)
        xchg    %rax, 8(%rsp)                   #= store 0x8(%rsp)
        lock cmpxchg %rcx, 8(%rsp)              #= store 0x8(%rsp)
        sete    8(%rsp)                         #= store 0x8(%rsp)
        cmove   8(%rsp), %rax                   #= load 0x8(%rsp)
        vmovups %zmm0, 64(%rsp){%k1}            #= store 0x40(%rsp)
        fstpt   16(%rsp)                        #= store 0x10(%rsp)
        mov     16(%rsp,%rax,4), %eax           #= load 0x10(%rsp,%rax,4)
        mov     (%rax,%rbp), %eax               #= none
        lea     8(%rsp), %rax                   #= none
        nopl    8(%rsp)                         #= none
        prefetcht0 8(%rsp)                      #= none
        prefetchw 8(%rsp)                       #= none
        sub     $8, %rsp                        #= none
        pushq   8(%rsp)                         #= store
        pushf                                   #= store
        popf                                    #= load
        call    *8(%rsp)                        #= none
        call    framed                          #= none
        pop     %rbp                            #= load
        ret                                     #= none
        .cfi_endproc
        .size   frameless, . - frameless

        .type   framed, @function
framed:
        .cfi_startproc
        mov     (%rbp), %rax                    #= none
        push    %rbp                            #= store
        .cfi_adjust_cfa_offset 8
        mov     %rsp, %rbp                      #= none
        .cfi_def_cfa_register %rbp
        mov     %rdi, -8(%rbp)                  #= store -0x8(%rbp)
        lea     -8(%rbp), %rax                  #= none
        .cfi_remember_state
        leave                                   #= load
        .cfi_def_cfa %rsp, 8
        mov     -8(%rbp), %rax                  #= none
        ret                                     #= none
        .cfi_restore_state
        mov     -8(%rbp), %rax                  #= load -0x8(%rbp)
        # The frame's address is in a slot, as gcc has it after aligning the stack.
        .cfi_escape 0x0f, 3, 0x76, 0x78, 0x06
        incl    -32(%rbp)                       #= store -0x20(%rbp)
        ret                                     #= none
        .cfi_endproc
        .size   framed, . - framed

        .type   around_data, @function
around_data:
        jmp     1f                              #= none
        .byte   0xb8                            #= none
1:      mov     %rax, 8(%rsp)                   #= store 0x8(%rsp)
        ret                                     #= none
        .size   around_data, . - around_data
