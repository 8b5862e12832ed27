/* `crashtest markers` on assembly text. */
#include "markers/parts.h"

#define SAMPLES TEST_DATA "/markers/"

static void assert_lines(const char *path, const char *expected) {
    json_t *regions = regions_of(path);
    char lines[256] = "";
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i);
        (void)snprintf(lines + strlen(lines), sizeof lines - strlen(lines), "%s%lld-%lld",
                       i ? " " : "", integer_at(region, "first"), integer_at(region, "last"));
    }
    assert_string_equal(lines, expected);
    json_decref(regions);
}

static void the_samples_give_their_answers(void **state) {
    (void)state;
    char *table = read_file(SAMPLES "expected.tsv");
    size_t count = 0;
    char *rest = strchr(table, '\n') + 1;
    for (char *row; (row = strsep(&rest, "\n")) && *row; count++) {
        char path[4096];
        (void)snprintf(path, sizeof path, SAMPLES "%s", strsep(&row, "\t"));
        if (strncmp(row, "error: ", 7) == 0)
            assert_refused(path, 2, row + 7);
        else
            assert_lines(path, row);
    }
    assert_int_equal(count, 7);
    free(table);
}

/* Markers and near misses, each followed by an end marker. */
static const char *const x86_spellings[] = {
    "MOVL $0X6F,%EBX\n.BYTE 0X64,0X67,0X90",
    "mov $0157, %ebx; .byte 0b1100100; .byte 103, 144, 15, 11, 1, 2, 3, 4, 5",
    "a: b: movl $ 111 , %ebx #12.3\n\n# note\nc:\n.byte 100 /* one\ntwo */\n.byte 103, 144",
    "movb $'\", %al; movl $111, /* ; */ %ebx\n.file \"a.c\"\n.byte 100, 103, 144",
    ".intel_syntax noprefix\nmov EBX, 0x6f #1\n.byte 100, 103, 144\n.att_syntax",
    "movl $111, %ebx; nop\n.byte 100, 103, 144",
    "movl 111, %ebx\n.byte 100, 103, 144",
    "movl $111, %ecx\n.byte 100, 103, 144",
    "movq $111, %rbx\n.byte 100, 103, 144",
    "movl $0111, %ebx\n.byte 100, 103, 144",
    "movl $1110, %ebx\n.byte 100, 103, 144",
    "movl $111+1, %ebx\n.byte 100, 103, 144",
    "movl $111, %ebx\n.byte 100, 103, 144+1",
    "movl $111, %ebx\n.byte 100, 103\ncld\n.byte 144",
    "movl $111, %ebx\n.byte 213, 3, 32, 31",
    "# movl $111, %ebx\n.byte 100, 103, 144",
    "/*\nmovl $111, %ebx\n.byte 100, 103, 144\n*/",
    ".ascii \"\\\"; movl $111, %ebx; .byte 100, 103, 144; \"",
    ".intel_syntax noprefix\nmov ebx, [111]\n.byte 100, 103, 144\n.att_syntax",
};

static const char *const arm_spellings[] = {
    "svc #0; MOVZ X1, #0x6F // note\n.byte 0xd5, 3; .byte 32, 31",
    "mov w1, #111\n.byte 213, 3, 32, 31",
    "movz x1, #111, lsl #16\n.byte 213, 3, 32, 31",
};

static bool assembles_to(const char *assembler, const char *marker) {
    shell("%s t.s -o t.o", assembler);
    char object[4096];
    FILE *file = fopen("t.o", "rb");
    assert_non_null(file);
    size_t size = fread(object, 1, sizeof object, file);
    assert_int_equal(fclose(file), 0);
    return memmem(object, size, marker, 8) != NULL;
}

/* Returns how many were markers. */
static size_t compare_with(const char *assembler, const char *const *spellings, size_t count,
                           const char *end, const char *begin_bytes) {
    size_t markers = 0;
    for (size_t i = 0; i < count; i++) {
        char text[512];
        (void)snprintf(text, sizeof text, "%s\nnop\n%s", spellings[i], end);
        write_file("t.s", text);
        bool is_marker = assembles_to(assembler, begin_bytes);
        process run = crashtest("markers", "--verbose", "t.s");
        if (run.exit_status != (is_marker ? 0 : 2))
            fail_msg("the assembler disagrees about:\n%s", text);
        assert_matches(is_marker ? run.out : run.err, is_marker ? "\n    nop\n$" : "stray");
        process_free(&run);
        markers += is_marker;
    }
    return markers;
}

static void a_marker_is_what_the_assembler_makes_one_of(void **state) {
    (void)state;
    assert_int_equal(compare_with("as", x86_spellings, COUNT(x86_spellings), X86_END,
                                  "\xbb\x6f\0\0\0\x64\x67\x90"),
                     5);
    assert_int_equal(compare_with("llvm-mc -triple=aarch64 -filetype=obj", arm_spellings,
                                  COUNT(arm_spellings), ARM_END,
                                  "\xe1\x0d\x80\xd2\xd5\x03\x20\x1f"),
                     1);
}

static void other_syntaxes_and_comments_count(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"; mov BYTE PTR gs:222, 222\nmov\tBYTE PTR gs:111, 111\t; 0000006fH\nDB 'a/*'\n"
         "mov BYTE PTR gs:111, 222\nmov byte ptr gs:[0DEh], 0DEh",
         "3-4"},
        {"mov ebx, 6Fh ; start\ndb 64h, 67h, 90h\nnop ; mov ebx, 222\ndb 100, 103, 144\n"
         "mov ebx, 0222\ndb 100, 103, 144",
         "3-4"},
        {"; osaca-begin\n.byte 1\n.ascii \"# OSACA-END\"\n# not OSACA-END\n# OSACA-ENDS\n// "
         "OSACA-END",
         "2-5"},
        {"# LLVM-MCA-BEGIN a\n# LLVM-MCA-BEGIN b\nnop\n# LLVM-MCA-END a\n# LLVM-MCA-END",
         "2-3 3-4"},
        {"/* OSACA-BEGIN\n*/\n" X86_BEGIN "nop\n" X86_END "## OSACA-END", "3-7 5-5"},
        {X86_BEGIN X86_END, "3-2"},
        {"mov $111, %ebx; .byte 100,103,144; mov $222, %ebx; .byte 100,103,144", "2-1"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        write_file("t.s", rows[i][0]);
        assert_lines("t.s", rows[i][1]);
    }
}

static void how_a_file_was_saved_changes_nothing(void **state) {
    (void)state;
    static const char *const filters[] = {"cat", "sed 's/$/\\r/'", "tr '\\n' '\\r'",
                                          "sed '1s/^/\\xef\\xbb\\xbf/'",
                                          "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16"};
    write_file("clean.s", X86_BEGIN "nop\n" X86_END);
    for (size_t i = 0; i < COUNT(filters); i++) {
        shell("cat clean.s | %s >t.s", filters[i]);
        process run = crashtest("markers", "--verbose", "t.s");
        assert_exit(&run, 0);
        assert_string_equal(run.out, "t.s: lines 3-3\n    nop\n");
        process_free(&run);
    }
}

static void a_bad_file_is_named_with_its_cause(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"nop\n" X86_END, "t.s: the end marker on line 2 is stray"},
        {X86_BEGIN X86_BEGIN X86_END, "line 1 is never closed: another opens on line 3"},
        {"# OSACA-BEGIN\n# LLVM-MCA-END", "line 2 is stray"},
        {"# LLVM-MCA-BEGIN a\n# LLVM-MCA-END b", "line 2 is stray"},
        {"# LLVM-MCA-BEGIN a\n# LLVM-MCA-BEGIN b\n# LLVM-MCA-END", "line 3 is stray"},
        {"\xff\xfex", "bad UTF-16 at byte 2"},
        {"!<arch>\n", "archive"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        write_file("t.s", rows[i][0]);
        assert_refused("t.s", 2, rows[i][1]);
    }
    shell("printf 'ab\\0' >binary; truncate -s 513M huge; : >empty\n"
          "seq -f '# LLVM-MCA-BEGIN %%g' 65 >deep");
    assert_refused("binary", 2, "neither ELF nor assembly text: byte 2");
    assert_refused("huge", 2, "limit of 512 MiB");
    assert_refused("deep", 2, "line 65 makes more than 64 regions overlap");
    assert_refused("missing", 2, "missing: No such file");
    assert_refused(".", 2, "Is a directory");
    assert_refused("empty", 1, "empty: no markers");
}

static void the_worst_file_gives_the_status(void **state) {
    (void)state;
    write_file("good\033.s", "# OSACA-BEGIN\nnop # \033[2J\xff\n# OSACA-END\n");
    write_file("none.s", "nop\n");
    process run = crashtest("markers", "--verbose", "none.s", "good\033.s");
    assert_exit(&run, 1);
    assert_string_equal(run.out, "good\\x1b.s: lines 2-2\n    nop # \\x1b[2J\\xff\n");
    process_free(&run);
    run =
        crashtest("markers", "--format=json", "--output=r.json", "missing", "good\033.s", "none.s");
    assert_exit(&run, 2);
    assert_string_equal(run.out, "good\\x1b.s: lines 2-2\n");
    process_free(&run);
    shell("grep -q '\"first\": 2' r.json");
    run = crashtest("markers", "--format=tap", "none.s");
    assert_exit(&run, 2);
    assert_matches(run.err, "markers has no tap format");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_samples_give_their_answers),
        scratch_test(a_marker_is_what_the_assembler_makes_one_of),
        scratch_test(other_syntaxes_and_comments_count),
        scratch_test(how_a_file_was_saved_changes_nothing),
        scratch_test(a_bad_file_is_named_with_its_cause),
        scratch_test(the_worst_file_gives_the_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
