/* What the safe copies write, under each instruction set. The oracle is a byte loop. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "child.h"
#include "handlers/movers.h"
#include "testing.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { PAGE = 4096, MIB = 1 << 20, MARGIN = 64 };

/* Mapped bytes between two unmapped pages, and what they hold between copies. */
static uint8_t *arena, *original, *expected;
static size_t arena_size;

static void open_arena(size_t size) {
    arena_size = size;
    uint8_t *fenced = mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    original = malloc(size);
    expected = malloc(size);
    CT_REQUIRE(fenced != MAP_FAILED && original && expected);
    arena = fenced + PAGE;
    CT_REQUIRE(mprotect(arena, size, PROT_READ | PROT_WRITE) == 0);
    for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
        uint64_t word = (i + 1) * 0x9e3779b97f4a7c15U;
        word ^= word >> 29;
        memcpy(original + i, &word, sizeof word);
    }
    memcpy(arena, original, size);
}

typedef struct {
    size_t to, from, bytes, element;
} request;

static int perform(request copy, ct_copied *copied) {
    if (copy.element == 1)
        return ct_safe_copy(arena + copy.to, arena + copy.from, copy.bytes, copied);
    return ct_safe_copy_swap(arena + copy.to, arena + copy.from, copy.bytes, copy.element, copied);
}

/* Requires that exactly `part` was written, and then undoes it. */
static void require_written(request copy, ct_copied part) {
    size_t start = copy.to > MARGIN ? copy.to - MARGIN : 0;
    size_t end = copy.to + copy.bytes + MARGIN;
    size_t size = (end < arena_size ? end : arena_size) - start;
    memcpy(expected + start, original + start, size);
    if (copy.element == 1)
        memcpy(expected + copy.to + part.offset, original + copy.from + part.offset, part.size);
    for (size_t i = part.offset; copy.element > 1 && i < part.offset + part.size; i++)
        expected[copy.to + i] = original[copy.from + (i ^ (copy.element - 1))];
    CT_REQUIRE(memcmp(arena + start, expected + start, size) == 0);
    memcpy(arena + start, original + start, size);
}

static void require_copies(request copy) {
    ct_copied copied = {1, 1};
    CT_REQUIRE(perform(copy, &copied) == 0 && copied.offset == 0 && copied.size == copy.bytes);
    require_written(copy, copied);
}

static void for_each_mover(void (*check)(size_t element)) {
    CT_REQUIRE(ct_force_instruction_set(0));
    for (unsigned rank = 0; ct_force_instruction_set(rank); rank++)
        for (size_t element = 1; element <= 8; element *= 2)
            check(element);
}

/* No handler is installed for these, so a stray access is fatal. */
static void check_lengths(size_t element) {
    for (size_t bytes = 0; bytes <= 640; bytes += element) {
        size_t last = arena_size - bytes;
        require_copies((request){0, last, bytes, element});
        require_copies((request){last, 0, bytes, element});
        require_copies((request){last, last, bytes, element});
        for (size_t distance = 1; distance < 300; distance = distance * 5 + bytes % 7) {
            require_copies((request){distance, 0, bytes, element});
            require_copies((request){last - distance, last, bytes, element});
        }
    }
}

CT_CHILD_TEST(every_length_is_copied_at_any_alignment_and_overlap) {
    open_arena(PAGE);
    for_each_mover(check_lengths);
}

/* Forbids the page at `hole`, and works out from the contract how far the copy gets. */
static void require_stops(request copy, size_t hole, int protection) {
    bool downwards = copy.to > copy.from && copy.to < copy.from + copy.bytes;
    size_t done = 0;
    for (; done < copy.bytes; done++) {
        size_t i = downwards ? copy.bytes - 1 - done : done;
        if (copy.to + i - hole < PAGE || (protection == PROT_NONE && copy.from + i - hole < PAGE))
            break;
    }
    done -= done % copy.element;
    ct_copied copied = {1, 1};
    CT_REQUIRE(mprotect(arena + hole, PAGE, protection) == 0);
    CT_REQUIRE(perform(copy, &copied) == EFAULT);
    CT_REQUIRE(mprotect(arena + hole, PAGE, PROT_READ | PROT_WRITE) == 0);
    CT_REQUIRE(copied.size == done && copied.offset == (downwards ? copy.bytes - done : 0));
    require_written(copy, copied);
}

static void check_faults(size_t element) {
    enum { HOLE = 2 * PAGE, BYTES = 1024 };
    for (size_t reach = 0; reach < 700; reach += 1 + reach / 3) {
        size_t below = HOLE - reach;
        size_t above = HOLE + PAGE + reach - BYTES;
        require_stops((request){3, below, BYTES, element}, HOLE, PROT_NONE);
        require_stops((request){below, 8, BYTES, element}, HOLE, PROT_READ);
        require_stops((request){below - 5, below, BYTES, element}, HOLE, PROT_NONE);
        require_stops((request){below, below + 5, BYTES, element}, HOLE, PROT_READ);
        require_stops((request){below, below, BYTES, element}, HOLE, PROT_READ);
        require_stops((request){above + 5, above, BYTES, element}, HOLE, PROT_NONE);
        require_stops((request){above, above - 5, BYTES, element}, HOLE, PROT_READ);
    }
}

CT_CHILD_TEST(a_fault_leaves_exactly_the_reported_part_written) {
    open_arena(4 * PAGE);
    CT_REQUIRE(ct_safe_install() == 0);
    for_each_mover(check_faults);
}

/* Half of the arena, less two pages. */
static void check_large(size_t element) {
    size_t half = arena_size / 2;
    size_t bytes = half - 2 * PAGE + 8;
    if (element > 2)
        return;
    require_copies((request){half + 6, 1, bytes, element});
    require_stops((request){half + 6, 1, bytes, element}, 5 * PAGE, PROT_NONE);
    require_stops((request){half + 6, 1, bytes, element}, half + 5 * PAGE, PROT_READ);
}

CT_CHILD_TEST(string_moves_copy_and_stop) {
    open_arena(MIB / 4);
    CT_REQUIRE(ct_safe_install() == 0);
    for_each_mover(check_large);
}

CT_CHILD_TEST(streaming_stores_copy_and_stop) {
    open_arena(33 * MIB);
    CT_REQUIRE(ct_safe_install() == 0);
    for_each_mover(check_large);
}

static void bad_elements_and_lengths_are_refused(void **state) {
    (void)state;
    static const size_t bad[][2] = {{8, 0}, {8, 1}, {6, 3}, {16, 16},
                                    {0, 5}, {3, 2}, {6, 4}, {12, 8}};
    for (size_t i = 0; i < COUNT(bad); i++) {
        char to[17] = "";
        ct_copied copied = {1, 1};
        assert_int_equal(ct_safe_copy_swap(to, "0123456789abcdef", bad[i][0], bad[i][1], &copied),
                         EINVAL);
        assert_true(to[0] == 0 && copied.offset == 0 && copied.size == 0);
    }
}

static void swaps_give_the_documented_bytes(void **state) {
    (void)state;
    char to[9] = "";
    assert_int_equal(ct_safe_copy_swap(to, "abcdefgh", 8, 2, NULL), 0);
    assert_string_equal(to, "badcfehg");
    assert_int_equal(ct_safe_copy_swap(to, "abcdefgh", 8, 4, NULL), 0);
    assert_string_equal(to, "dcbahgfe");
    assert_int_equal(ct_safe_copy_swap(to, "abcdefgh", 8, 8, NULL), 0);
    assert_string_equal(to, "hgfedcba");
    assert_int_equal(ct_safe_copy(NULL, NULL, 0, NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_is_copied_at_any_alignment_and_overlap),
        cmocka_unit_test(a_fault_leaves_exactly_the_reported_part_written),
        cmocka_unit_test(string_moves_copy_and_stop),
        cmocka_unit_test(streaming_stores_copy_and_stop),
        cmocka_unit_test(bad_elements_and_lengths_are_refused),
        cmocka_unit_test(swaps_give_the_documented_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
