#include "faults.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "child.h"

/* Steps over the red zone before it pushes. */
#define WITH_FLAGS_ON_STACK(code)                                                                  \
    "lea -128(%%rsp), %%rsp\n\tpushfq\n\t" code "\n\tpopfq\n\tlea 128(%%rsp), %%rsp\n\t"
#define ALIGNMENT_CHECK_BIT "$18"

/* The stc is one byte long, so a resume that is at all too far misses it. */
#define RESUMES_AFTER(before, divide, after, ...)                                                  \
    ({                                                                                             \
        bool resumed = false;                                                                      \
        __asm__ volatile(before "clc\n\t" divide "\n\tstc\n\tsetc %0\n\t" after                    \
                         : "=&r"(resumed)                                                          \
                         : __VA_ARGS__                                                             \
                         : "rax", "rdx", "cc", "memory");                                          \
        resumed;                                                                                   \
    })

bool ct_fault_divide(void) {
    return RESUMES_AFTER("", "idivl %1", "", "r"(0));
}

bool ct_fault_divide_overflow(void) {
    return RESUMES_AFTER("mov $0x80000000, %%eax\n\tcltd\n\t", "idivl %1", "", "r"(-1));
}

bool ct_fault_divide_in_memory(void) {
    static const uint64_t zeros[64];
    return RESUMES_AFTER("", "divq 256(%1,%2,8)", "", "r"(zeros), "r"(1L));
}

bool ct_fault_divide_checking_alignment(void) {
    return RESUMES_AFTER(WITH_FLAGS_ON_STACK("btsq " ALIGNMENT_CHECK_BIT ", (%%rsp)"), "idivl %1",
                         WITH_FLAGS_ON_STACK("btrq " ALIGNMENT_CHECK_BIT ", (%%rsp)"), "r"(0));
}

bool ct_end_alignment_check(void) {
    bool was_on = false;
    __asm__ volatile(WITH_FLAGS_ON_STACK("btrq " ALIGNMENT_CHECK_BIT ", (%%rsp)\n\tsetc %0")
                     : "=r"(was_on)
                     :
                     : "cc", "memory");
    return was_on;
}

void ct_fault_divide_at_page_end(void *volatile *page_end) {
    static const uint8_t code[] = {0x31, 0xc9, 0xf7, 0xf1}; /* xor ecx, ecx; div ecx */
    size_t page = (size_t)getpagesize();
    uint8_t *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CT_REQUIRE(pages != MAP_FAILED && mprotect(pages, page, PROT_READ | PROT_WRITE) == 0);
    uint8_t *start = memcpy(pages + page - sizeof code, code, sizeof code);
    CT_REQUIRE(mprotect(pages, page, PROT_READ | PROT_EXEC) == 0);
    *page_end = pages + page;
    ((void (*)(void))start)();
}

bool ct_send_sigfpe_before_divide(int code, uintptr_t address_offset) {
    siginfo_t info = {.si_signo = SIGFPE, .si_code = code};
    memcpy(&info.si_addr, &address_offset, sizeof address_offset);
    long process = getpid();
    long thread = syscall(SYS_gettid);
    long signo = SIGFPE;
    long result = SYS_rt_tgsigqueueinfo;
    /* The call leaves rdx:rax as SIGFPE << 64, so the quotient is SIGFPE * 4. */
    __asm__ volatile("lea 1f(%%rip), %%rcx\n\tadd %%rcx, %[address]\n\t"
                     "mov %[info], %%r10\n\tsyscall\n1:\tdivq %[divisor]"
                     : "+&a"(result), "+&d"(signo), [address] "+m"(info.si_addr)
                     : "D"(process), "S"(thread), [info] "r"(&info), [divisor] "r"(1L << 62)
                     : "rcx", "r10", "r11", "cc", "memory");
    return result == SIGFPE * 4L;
}

void ct_fault_float_divide(void) {
    const uint32_t divide_unmasked = 0x1d80;
    float dividend = 1.0F;
    __asm__ volatile("ldmxcsr %1\n\tdivss %2, %0"
                     : "+x"(dividend)
                     : "m"(divide_unmasked), "x"(0.0F));
}

void ct_fault_write(void) {
    __asm__ volatile("movb $1, (%0)" : : "r"(24L) : "memory");
}

void ct_fault_illegal_instruction(void) {
    __asm__ volatile("ud2");
}

void ct_fault_breakpoint(void) {
    __asm__ volatile("int3");
}

/* The PC is past it already. */
void ct_context_pass_breakpoint(void *context) {
    (void)context;
}

void ct_fault_stack_overflow(void) {
    __asm__ volatile("1: call 1b" : : : "memory");
}

uintptr_t ct_context_pc(const void *context) {
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}
