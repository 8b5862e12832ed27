/* ct_div_length against Zydis and a table of lengths confirmed by the processor. Every input ends
 * at an unreadable page, so a read too far is a crash. */
#include <Zydis/Zydis.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "child.h"
#include "testing.h"

enum { BUFFER = 24, TABLE_ROWS = 288, RANDOM_INPUTS = 300000 };

static uint8_t *guard_page;
static ZydisDecoder zydis;

static size_t zydis_length(const uint8_t *code, size_t available) {
    ZydisDecodedInstruction found = {0};
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&zydis, NULL, code, available, &found)))
        return 0;
    bool divides = found.mnemonic == ZYDIS_MNEMONIC_DIV || found.mnemonic == ZYDIS_MNEMONIC_IDIV;
    return divides ? found.length : 0;
}

static void require_length(const uint8_t *code, size_t readable, size_t available,
                           size_t expected) {
    size_t length = ct_div_length(memcpy(guard_page - readable, code, readable), available);
    for (size_t i = 0; length != expected && i < readable; i++)
        dprintf(STDERR_FILENO, "%02x ", code[i]);
    CT_REQUIRE(length == expected);
}

/* A whole divide is found with nothing readable after it, and no part of one is found. */
static void require_divide(const uint8_t *code, size_t length) {
    require_length(code, length, length, length);
    require_length(code, length, SIZE_MAX, length);
    for (size_t cut = 0; cut < length; cut++)
        require_length(code, cut, cut, 0);
}

/* Returns whether the bytes begin with a divide. */
static bool agree_with_zydis(const uint8_t *code, size_t available) {
    size_t expected = zydis_length(code, available);
    require_length(code, available, available, expected);
    if (expected)
        require_divide(code, expected);
    return expected != 0;
}

static void check_row(const char *row) {
    uint8_t code[BUFFER];
    size_t count = 0;
    for (; *row != '\t'; row += 2) {
        CT_REQUIRE(count < sizeof code && row[0] && row[1]);
        code[count++] = (uint8_t)strtoul((const char[]){row[0], row[1], '\0'}, NULL, 16);
    }
    CT_REQUIRE(strtoul(row, NULL, 10) == count);
    require_divide(code, count);
}

CT_CHILD_TEST(the_table_of_encodings) {
    FILE *table = fopen(TEST_DATA "/div-encodings.tsv", "re");
    char row[256];
    CT_REQUIRE(table && fgets(row, sizeof row, table));
    int rows = 0;
    for (; fgets(row, sizeof row, table); rows++)
        check_row(row);
    CT_REQUIRE(fclose(table) == 0 && rows == TABLE_ROWS);
}

CT_CHILD_TEST(every_modrm_and_sib) {
    int divides = 0;
    for (unsigned bits = 0; bits < 2 << 16; bits++) {
        const uint8_t code[BUFFER] = {(uint8_t)(0xf6 + (bits >> 16)), (uint8_t)(bits >> 8),
                                      (uint8_t)bits};
        divides += agree_with_zydis(code, sizeof code);
    }
    CT_REQUIRE(divides == (2 << 16) / 4); /* Two of the eight reg values divide. */
}

CT_CHILD_TEST(every_two_bytes_before_a_divide) {
    int divides = 0;
    for (unsigned bits = 0; bits < 1 << 16; bits++) {
        const uint8_t code[BUFFER] = {(uint8_t)(bits >> 8), (uint8_t)bits, 0xf7, 0x34, 0x25};
        divides += agree_with_zydis(code, sizeof code);
    }
    CT_REQUIRE(divides >= 26 * 26); /* Sixteen REX bytes and ten legacy prefixes. */
}

static uint8_t random_byte(void) {
    static uint64_t state = 1; /* A fixed seed, so that a failure repeats. */
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint8_t)(state >> 56);
}

/* Uniform bytes are hardly ever a divide, so most inputs get a run of prefixes and an opcode. */
static void make_random_input(uint8_t *code) {
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67,
                                       0xf0, 0xf2, 0xf3, 0x40, 0x41, 0x43, 0x48, 0x4f};
    for (size_t i = 0; i < BUFFER; i++)
        code[i] = random_byte();
    if (random_byte() % 4 == 0)
        return;
    size_t count = random_byte() % 17;
    for (size_t i = 0; i < count; i++)
        code[i] = prefixes[random_byte() % sizeof prefixes];
    code[count] = random_byte() % 2 ? 0xf6 : 0xf7;
}

CT_CHILD_TEST(seeded_random_bytes) {
    int divides = 0;
    for (int input = 0; input < RANDOM_INPUTS; input++) {
        uint8_t code[BUFFER];
        make_random_input(code);
        divides += agree_with_zydis(code, random_byte() % (BUFFER + 1));
    }
    CT_REQUIRE(divides > RANDOM_INPUTS / 50);
}

int main(void) {
    size_t page = (size_t)getpagesize();
    uint8_t *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, page, PROT_READ | PROT_WRITE) != 0)
        return 1;
    guard_page = pages + page;
    ZydisDecoderInit(&zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_of_encodings),
        cmocka_unit_test(every_modrm_and_sib),
        cmocka_unit_test(every_two_bytes_before_a_divide),
        cmocka_unit_test(seeded_random_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
