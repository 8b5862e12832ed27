#include "cli/execute/replay.h"

#include <sys/stat.h>

static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                           "0123456789_-+=:,./@%";

/* Whether a report shows the word unchanged, and a terminal takes it so. */
static bool can_be_pasted(const char *word) {
    ct_text shown = {0};
    ct_text_add_printable(&shown, word, strlen(word));
    bool is_unchanged = shown.size == strlen(word) && !strpbrk(word, "\t\n");
    ct_text_free(&shown);
    return is_unchanged;
}

/* Not every sh has $'...'. A substitution drops its final line feeds, so those come from IFS. */
static void add_through_printf(ct_text *text, const char *word) {
    size_t size = strlen(word);
    while (size > 0 && word[size - 1] == '\n')
        size--;
    ct_text_add(text, "\"$(printf '");
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)word[i];
        bool is_plain = byte >= ' ' && byte <= '~' && !strchr(i ? "\\%'!" : "\\%'!-", byte);
        if (byte == '\n')
            ct_text_add(text, "\\n");
        else
            ct_text_add(text, is_plain ? "%c" : "\\%03o", byte);
    }
    ct_text_add(text, "')");
    while (word[size++])
        ct_text_add(text, "${IFS#??}");
    ct_text_add(text, "\"");
}

static void add_word(ct_text *text, const char *before, const char *word) {
    ct_text_add(text, "%s", before);
    if (*word && *word != '=' && !word[strspn(word, safe)]) {
        ct_text_add(text, "%s", word);
    } else if (can_be_pasted(word)) {
        ct_text_add(text, "'");
        for (; *word; word++)
            ct_text_add(text, *word == '\'' ? "'\\'%c" : "%c", *word);
        ct_text_add(text, "'");
    } else {
        add_through_printf(text, word);
    }
}

/* The plain name if PATH leads to this program, and else the name that it was started by. */
static const char *own_name(const ct_options *options) {
    ct_text path = {0};
    struct stat found;
    struct stat own;
    bool is_in_path = ct_command_locate(&(ct_command){0}, "crashtest", &path) == 0 &&
                      stat(path.data, &found) == 0 && stat("/proc/self/exe", &own) == 0 &&
                      found.st_dev == own.st_dev && found.st_ino == own.st_ino;
    ct_text_free(&path);
    return is_in_path ? "crashtest" : options->invoked_as;
}

static void add_filter(ct_text *text, const char *name) {
    ct_text glob = {0};
    for (; *name; name++)
        ct_text_add(&glob, strchr("*?[\\", *name) ? "\\%c" : "%c", *name);
    add_word(text, " --filter=", ct_text_string(&glob));
    ct_text_free(&glob);
}

void ct_add_replay(ct_text *text, const ct_case *item, const ct_options *options) {
    const char *observer = getenv("CRASHTEST_OBSERVER");
    if (observer && *observer)
        add_word(text, "CRASHTEST_OBSERVER=", observer);
    add_word(text, observer && *observer ? " " : "", own_name(options));
    if (options->operands.count)
        add_word(text, " ", options->operands.items[0]);
    /* `run` has only one case. */
    if (item->suite || !options->operands.count)
        add_filter(text, item->suite ? item->name_in_suite : item->name);
    CT_EACH (given, &options->given) {
        if (given->commands & CT_NOT_REPLAYED)
            continue;
        ct_text_add(text, " --%s", given->name);
        if (given->value)
            add_word(text, "=", given->value);
    }
    if (item->suite)
        add_word(text, " ", item->suite);
    char *const *words = options->scenario.command.words;
    for (char *const *word = words; word && *word; word++)
        add_word(text, word == words ? " -- " : " ", *word);
}
