/* `crashtest markers` on ELF files. The right addresses are those of the assembler's labels. */
#include "markers/parts.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#define X86_SOURCE                                                                                 \
    ".globl _start\n_start: nop\n" X86_BEGIN "from: idivl -4(%rbp)\n.byte 0x06\nto:\n" X86_END     \
    ".data\n" X86_END

static json_int_t address_of(const char *path, const char *label) {
    shell("nm '%s' | grep ' %s$' >symbol", path, label);
    char *line = read_file("symbol");
    json_int_t address = (json_int_t)strtoull(line, NULL, 16);
    free(line);
    return address;
}

static void assert_region(const char *path, const char *labelled, const char *section,
                          const char *listing) {
    json_t *regions = regions_of(path);
    assert_int_equal(json_array_size(regions), 1);
    const json_t *region = json_array_get(regions, 0);
    assert_matches(string_at(region, "section"), section);
    assert_int_equal(integer_at(region, "start"), address_of(labelled, "from"));
    assert_int_equal(integer_at(region, "end"), address_of(labelled, "to"));
    assert_matches(string_at(region, "listing"), listing);
    json_decref(regions);
}

static void assemble(const char *source) {
    write_file("t.s", source);
    shell("as t.s -o t.o");
}

static void objects_programs_and_libraries_are_read(void **state) {
    (void)state;
    static const char listing[] =
        "^0x[0-9a-f]+  f7 7d fc +idiv dword ptr \\[rbp-0x04\\]\n[^\n]* 06 +\\(no instruction\\)\n$";
    assemble(X86_SOURCE);
    shell("ld t.o -o program; ld -shared t.o -o t.so; strip t.so -o stripped.so\n"
          "llvm-objcopy --strip-sections program bare");
    assert_region("t.o", "t.o", "^\\.text$", listing);
    assert_region("program", "program", "^\\.text$", listing);
    assert_region("stripped.so", "t.so", "^\\.text$", listing);
    assert_region("bare", "program", "^segment [0-9]$", listing);
    process run = crashtest("markers", "t.o");
    assert_string_equal(run.out, "t.o: .text 0x9-0xd (4 bytes)\n");
    process_free(&run);
}

static void a_kernels_address_is_not_made_negative(void **state) {
    (void)state;
    assemble(X86_SOURCE);
    shell("ld -Ttext=0xffffffff81000000 t.o -o kernel");
    json_t *regions = regions_of("kernel");
    assert_string_equal(string_at(json_array_get(regions, 0), "start"), "0xffffffff81000009");
    json_decref(regions);
}

static void aarch64_is_read_on_any_host(void **state) {
    (void)state;
    write_file("t.s", ".section .hot, \"ax\"\nnop\n" ARM_BEGIN "from: nop\nto:\n" ARM_END
                      "// Not on an instruction's boundary, and another processor's.\n"
                      ".byte 0, 0xe1, 0x0d, 0x80, 0xd2, 213, 3, 32, 31\n"
                      ".byte 0xbb, 111, 0, 0, 0, 100, 103, 144\n");
    shell("llvm-mc -triple=aarch64 -filetype=obj t.s -o t.o");
    assert_region("t.o", "t.o", "^\\.hot$", "^0xc  d503201f\n$");
}

static void a_lone_marker_is_named_with_its_place(void **state) {
    (void)state;
    assemble("nop\n" X86_BEGIN ".section .other, \"ax\"\n" X86_END);
    assert_refused("t.o", 2, "the marker at 0x1 in .text is never closed");
    assemble(X86_BEGIN X86_BEGIN X86_END);
    assert_refused("t.o", 2, "the marker at 0x0 in .text is never closed");
    assemble(X86_BEGIN X86_END X86_END);
    assert_refused("t.o", 2, "the end marker at 0x10 in .text is stray");
    assemble("movl $111, %ebx\n.byte 100, 103\n");
    assert_refused("t.o", 1, "no markers");
}

static void assert_refused_with(size_t offset, uint16_t value, const char *pattern) {
    shell("cp t.o damaged");
    int file = open("damaged", O_WRONLY);
    assert_int_equal(pwrite(file, &value, sizeof value, (off_t)offset), sizeof value);
    close(file);
    assert_refused("damaged", 2, pattern);
}

static void damage_is_named_with_its_place(void **state) {
    (void)state;
    assemble("nop\n.section .large, \"ax\"\n.zero 4000\n");
    Elf64_Ehdr header;
    int file = open("t.o", O_RDONLY);
    assert_int_equal(read(file, &header, sizeof header), sizeof header);
    close(file);
    size_t text = header.e_shoff + sizeof(Elf64_Shdr);
    size_t data = text + sizeof(Elf64_Shdr);
    assert_refused_with(text + offsetof(Elf64_Shdr, sh_size), 60000,
                        "\\.text reaches past the end");
    assert_refused_with(text + offsetof(Elf64_Shdr, sh_offset) + 6, 0xffff, "\\.text reaches past");
    assert_refused_with(data + offsetof(Elf64_Shdr, sh_size), 60000, "section 2 reaches past");
    assert_refused_with(text + offsetof(Elf64_Shdr, sh_size), 4000, "\\.large overlaps other code");
    assert_refused_with(text + offsetof(Elf64_Shdr, sh_name), 60000, "the name of section 1");
    assert_refused_with(offsetof(Elf64_Ehdr, e_shoff), 0, "no sections or segments");
    assert_refused_with(offsetof(Elf64_Ehdr, e_machine), EM_RISCV, "for machine 243");
    assert_refused_with(EI_CLASS, 9, "damaged ELF file: cannot read the header");
    shell("head -c 20 t.o >short; head -c -1 t.o >cut");
    assert_refused("short", 2, "damaged ELF file: cannot read the header");
    assert_refused("cut", 2, "damaged ELF file: cannot read the .*table");
}

/* A marker in the scanner's own code or data could open or close a user's region. */
static void assert_only_the_crashers_markers(const char *path) {
    json_int_t stubs_start = address_of(path, "ct_stubs_start");
    json_int_t stubs_end = address_of(path, "ct_stubs_end");
    json_t *regions = regions_of(path);
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i);
        if (strncmp(string_at(region, "section"), "ct_text_", 8) != 0)
            assert_in_range(integer_at(region, "start"), stubs_start, stubs_end);
    }
    shell("strip '%s' -o t; test %zu = $(LC_ALL=C grep -aoP '%s' t | wc -l)", path,
          2 * json_array_size(regions), "\\xbb[\\x6f\\xde]\\0\\0\\0\\x64\\x67\\x90");
    json_decref(regions);
}

static void our_own_binaries_hold_only_the_crashers_markers(void **state) {
    (void)state;
    assert_only_the_crashers_markers(CRASHTEST);
    assert_only_the_crashers_markers(LIBRARY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(objects_programs_and_libraries_are_read),
        scratch_test(a_kernels_address_is_not_made_negative),
        scratch_test(aarch64_is_read_on_any_host),
        scratch_test(a_lone_marker_is_named_with_its_place),
        scratch_test(damage_is_named_with_its_place),
        scratch_test(our_own_binaries_hold_only_the_crashers_markers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
