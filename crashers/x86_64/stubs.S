/* The crashers again, as code that runs wherever its bytes are copied: in a program that has no C
 * library, or not ours. crashers/catalogue.h has the contract. */
#include "crashers/x86_64/markers.inc"

#include <cet.h>
#include <sys/syscall.h>

#define SIGABRT 6
#define PAGE 4096
#define PROT_READ 1
#define PROT_READ_WRITE 3
#define MAP_SHARED 1
#define MAP_PRIVATE_ANONYMOUS 0x22
#define ALIGNMENT_CHECK_FLAG 0x40000
#define ALL_MASKED 0x1f80

.macro symbol name
    .globl \name
    .hidden \name
\name:
.endm

.macro stub name
    symbol \name
    _CET_ENDBR
.endm

/* The names of the functions that a stub is given, in rsi and rdx. */
.macro imports name, functions:vararg
    .pushsection .data.rel.ro, "aw"
    .balign 8
    symbol \name
    .irp function, \functions
    .quad 1f
    .pushsection .rodata
1:  .asciz "\function"
    .popsection
    .endr
    .quad 0
    .popsection
.endm

.macro call_kernel number
    mov $\number, %eax
    syscall
.endm

.macro call_kernel_or_give_up number
    call_kernel \number
    cmp $-4095, %rax
    jae done
.endm

/* Leaves the page's address in rdi. */
.macro map_page protection, flags, file
    mov \file, %r8
    xor %edi, %edi
    mov $PAGE, %esi
    mov $\protection, %edx
    mov $\flags, %r10d
    xor %r9d, %r9d
    call_kernel_or_give_up SYS_mmap
    mov %rax, %rdi
.endm

/* Clears every stale flag, unmasks one exception, and puts the control word back afterwards. */
.macro float_stub name, mask, operation, left, right
    stub \name
    stmxcsr -8(%rsp)
    movl $(ALL_MASKED & ~\mask), -4(%rsp)
    ldmxcsr -4(%rsp)
    movabs $\left, %rax
    movq %rax, %xmm0
    movabs $\right, %rax
    movq %rax, %xmm1
    marked \operation %xmm1, %xmm0
    ldmxcsr -8(%rsp)
    jmp done
.endm

/* Leaves the process id in rdi, and the thread id in rsi. */
.macro identify
    call_kernel SYS_gettid
    mov %eax, %esi
    call_kernel SYS_getpid
    mov %eax, %edi
.endm

#define ONE 0x3ff0000000000000
#define THREE 0x4008000000000000
#define LARGEST 0x7fefffffffffffff
#define SMALLEST 0x0010000000000000

    .text
    symbol ct_stubs_start

    stub ct_stub_int_div
    mov $1, %eax
    xor %ecx, %ecx
    cltd
    marked idiv %ecx
    jmp done

    symbol ct_twin_int_div /* a divide of another length */
    stub ct_stub_int_overflow
    mov $0x80000000, %eax
    mov $-1, %r8d
    cltd
    marked idiv %r8d
    jmp done

    float_stub ct_stub_float_div, 0x200, divsd, ONE, 0
    float_stub ct_stub_float_overflow, 0x400, mulsd, LARGEST, LARGEST
    float_stub ct_stub_float_underflow, 0x800, mulsd, SMALLEST, SMALLEST
    float_stub ct_stub_float_invalid, 0x80, divsd, 0, 0
    float_stub ct_stub_float_inexact, 0x1000, divsd, ONE, THREE

    stub ct_stub_x87_div
    fninit
    movw $0x037b, -2(%rsp)
    fldcw -2(%rsp)
    fld1
    movl $0, -8(%rsp)
    fdivs -8(%rsp)
    marked fwait
    fninit
    jmp done

    stub ct_stub_null_read
    xor %eax, %eax
    marked mov (%rax), %eax
    jmp done

    stub ct_stub_null_write
    xor %eax, %eax
    marked movl $1, (%rax)
    jmp done

    stub ct_stub_null_call
    push %rax
    xor %eax, %eax
    call *%rax
    pop %rax
    jmp done

    stub ct_stub_read_only_write
    map_page PROT_READ, MAP_PRIVATE_ANONYMOUS, $-1
    marked movb $1, (%rdi)
    jmp done

    stub ct_stub_exec_data
    map_page PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, $-1
    movb $0xc3, (%rdi) /* ret */
    push %rax
    call *%rdi
    pop %rax
    jmp done

    stub ct_stub_non_canonical
    movabs $0x8000000000000000, %rax
    marked mov (%rax), %ecx
    jmp done

    stub ct_stub_misaligned_sse
    lea -31(%rsp), %rax
    marked movaps (%rax), %xmm0
    jmp done

    stub ct_stub_privileged
    marked hlt
    jmp done

    stub ct_stub_pkey
    xor %edi, %edi
    mov $1, %esi /* PKEY_DISABLE_ACCESS */
    call_kernel_or_give_up SYS_pkey_alloc
    mov %rax, -8(%rsp)
    map_page PROT_READ, MAP_PRIVATE_ANONYMOUS, $-1
    mov -8(%rsp), %r10
    call_kernel_or_give_up SYS_pkey_mprotect
    marked movzbl (%rdi), %eax
    jmp done

    imports ct_imports_thread_stack_overflow, pthread_create, pthread_join
    stub ct_stub_thread_stack_overflow
    sub $24, %rsp
    mov %rdx, 8(%rsp)
    mov %rsi, %rax
    mov %rsp, %rdi
    xor %esi, %esi
    lea ct_stub_stack_overflow(%rip), %rdx
    call *%rax
    test %eax, %eax
    jnz 1f
    mov (%rsp), %rdi
    xor %esi, %esi
    call *8(%rsp)
1:  add $24, %rsp
    jmp done

    stub ct_stub_stack_overflow
    mark_begin
    sub $248, %rsp
    mov %rax, (%rsp)
    call ct_stub_stack_overflow
    mark_end
    jmp ct_stub_stack_overflow

    /* A file that was never longer than nothing is as good as one that was truncated. */
    stub ct_stub_truncated_mmap
    movq $0, -8(%rsp)
    lea -8(%rsp), %rdi
    mov $1, %esi /* MFD_CLOEXEC */
    call_kernel_or_give_up SYS_memfd_create
    map_page PROT_READ, MAP_SHARED, %rax
    mov %rdi, %rsi
    mov %r8, %rdi
    call_kernel SYS_close
    mov %rsi, %rdi
    marked movzbl (%rdi), %eax
    jmp done

    stub ct_stub_alignment_check
    lea -31(%rsp), %rax
    pushfq
    orq $ALIGNMENT_CHECK_FLAG, (%rsp)
    popfq
    marked mov (%rax), %ecx
    pushfq
    andq $~ALIGNMENT_CHECK_FLAG, (%rsp)
    popfq
    jmp done

    stub ct_stub_undefined_instruction
    marked ud2
    jmp done

    stub ct_stub_breakpoint
    marked int3
    jmp done

    /* A filter that traps one system call, whose number the kernel does not use. */
#define UNUSED_CALL 0x6374
    stub ct_stub_seccomp
    mov $38, %edi /* PR_SET_NO_NEW_PRIVS */
    mov $1, %esi
    xor %edx, %edx
    xor %r10d, %r10d
    xor %r8d, %r8d
    call_kernel_or_give_up SYS_prctl
    lea filter(%rip), %rax
    movq $4, -16(%rsp)
    mov %rax, -8(%rsp)
    mov $22, %edi /* PR_SET_SECCOMP */
    mov $2, %esi  /* SECCOMP_MODE_FILTER */
    lea -16(%rsp), %rdx
    call_kernel_or_give_up SYS_prctl
    marked call_kernel UNUSED_CALL
    jmp done
filter:
    .long 0x00000020, 0           /* load the number */
    .long 0x01000015, UNUSED_CALL /* if it differs, skip one */
    .long 0x00000006, 0x00030000  /* trap */
    .long 0x00000006, 0x7fff0000  /* allow */

    /* As abort does: if the handler returns, restore the default action and send it again. */
    stub ct_stub_abort
    identify
    mov $SIGABRT, %edx
    call_kernel SYS_tgkill
    xor %eax, %eax
    mov %rax, -32(%rsp)
    mov %rax, -24(%rsp)
    mov %rax, -16(%rsp)
    mov %rax, -8(%rsp)
    mov $SIGABRT, %edi
    lea -32(%rsp), %rsi
    xor %edx, %edx
    mov $8, %r10d
    call_kernel_or_give_up SYS_rt_sigaction
    mov $2, %edi /* SIG_SETMASK */
    call_kernel_or_give_up SYS_rt_sigprocmask
    jmp ct_stub_abort

    imports ct_imports_assert, __assert_fail
    stub ct_stub_assert
    mov %rsi, %rax
    lea assertion(%rip), %rdi
    lea source_file(%rip), %rsi
    mov $1, %edx
    xor %ecx, %ecx
    jmp *%rax
assertion:
    .asciz "invariant_holds"
source_file:
    .asciz "crashtest"

    imports ct_imports_double_free, malloc, free
    stub ct_stub_double_free
    push %rdx
    mov $1, %edi
    call *%rsi
    pop %rsi
    mov %rax, %rdx
    mov %rsi, %rcx
    mov %rax, %r8
    jmp ct_stub_calls

    /* What a function does when it finds its canary overwritten. */
    imports ct_imports_stack_smash, __stack_chk_fail
    stub ct_stub_stack_smash
    jmp *%rsi

    .type ct_stub_calls, @function
    stub ct_stub_calls
    .cfi_startproc
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rcx, (%rsp)
    mov %r8, 8(%rsp)
    mov %rdx, %rdi
    call *%rsi
    mov 8(%rsp), %rdi
    xor %esi, %esi
    cmpq $0, (%rsp)
    je 1f
    call *(%rsp)
1:  add $24, %rsp
    .cfi_adjust_cfa_offset -24
    jmp done
    .cfi_endproc
    .size ct_stub_calls, . - ct_stub_calls

    /* kill may hand a signal to any thread, so this one queues the same siginfo to itself. The
     * signal arrives just before a divide that does not fault, for a handler that would skip it. */
    stub ct_stub_kill
    push %rbx
    mov $-1, %ebx
    mov %edi, %edx
    identify
    lea -128(%rsp), %r10
    xorps %xmm0, %xmm0
    .irp offset, 0, 16, 32, 48, 64, 80, 96, 112
    movups %xmm0, \offset(%r10)
    .endr
    mov %edx, (%r10)   /* si_signo */
    mov %edi, 16(%r10) /* si_pid */
    call_kernel SYS_getuid
    mov %eax, 20(%r10) /* si_uid */
    call_kernel SYS_rt_tgsigqueueinfo
    div %ebx
    pop %rbx

done:
    symbol ct_stubs_end
    _CET_ENDBR
    ret
    symbol ct_stubs_after_return

    .section .note.GNU-stack, "", @progbits
