/* A build tool. It writes the man page and the bash completion from the tables that the command
 * parses with, so that neither can drift from it. Usage: crashtest_manual MAN COMPLETION */
#include "base/msan.h"
#include "checks/table.h"
#include "cli/commands.h"
#include "cli/io/output.h"
#include "cli/options/select.h"

static void add_roff(ct_text *page, const char *words) {
    ct_text_add(page, "\\&");
    for (; *words; words++)
        ct_text_add(page, *words == '-' || *words == '\\' ? "\\%c" : "%c", *words);
}

static void add_item(ct_text *page, const char *term, const char *meaning) {
    ct_text_add(page, ".TP\n\\fB");
    add_roff(page, term);
    ct_text_add(page, "\\fR\n");
    add_roff(page, meaning);
    ct_text_add(page, "\n");
}

static void add_usages(ct_text *page) {
    ct_text term = {0};
    ct_usage usage;
    ct_text_add(page, ".SH SYNOPSIS\n");
    for (size_t i = 0; (usage = ct_command_usage(i)).name; i++) {
        ct_text_truncate(&term, 0);
        ct_text_add(&term, "crashtest %s", usage.value);
        add_item(page, ct_text_string(&term), usage.help);
    }
    ct_text_add(page, ".SH OPTIONS\n");
    for (size_t i = 0; (usage = ct_option_usage(i)).name; i++) {
        ct_text_truncate(&term, 0);
        ct_text_add(&term, "--%s%s%s", usage.name, usage.value ? "=" : "",
                    usage.value ? usage.value : "");
        add_item(page, ct_text_string(&term), usage.help);
    }
    ct_text_free(&term);
}

static void write_page(ct_text *page, const ct_cases *cases) {
    static const char *const variables[][2] = {
        {"CRASHTEST_OBSERVER", "tracer or recorder, to force one"},
        {"CRASHTEST_CORES", "1 lets children leave core files"},
        {"NO_COLOR", "if not empty, a terminal gets no colour"},
        {"TEST_TOTAL_SHARDS, TEST_SHARD_INDEX", "Bazel's form of --shard; its index is from 0"},
        {"TMPDIR", "where scratch folders are made"},
    };
    ct_text_add(page,
                ".TH CRASHTEST 1 \"\" \"crashtest %s\" \"User Commands\"\n.SH NAME\n"
                "crashtest \\- crash child processes on purpose, and prove what happened next\n",
                CT_VERSION);
    add_usages(page);
    ct_text_add(page, ".SH MODES\n");
    ct_add_mode_names(page, cases);
    ct_text_add(page, "\n.SH EXIT STATUS\n");
    for (size_t i = 0; i < ct_exit_status_count; i++)
        add_item(page, ct_exit_statuses[i].name, ct_exit_statuses[i].help);
    ct_text_add(page, ".SH ENVIRONMENT\n");
    for (size_t i = 0; i < CT_COUNT(variables); i++)
        add_item(page, variables[i][0], variables[i][1]);
    ct_text_add(page, ".SH SEE ALSO\nThe manual, in share/doc/crashtest.\n");
}

static void add_values(ct_text *script, const ct_cases *cases) {
    ct_text_add(script, "    --mode) words='");
    ct_add_mode_names(script, cases);
    ct_text_add(script, "' ;;\n    --filter | --skip) words='");
    CT_EACH (item, cases)
        ct_text_add(script, " %s", item->name);
    ct_text_add(script, "' ;;\n    --format) words='");
    for (size_t i = 0; i < ct_format_count; i++)
        ct_text_add(script, " %s", ct_formats[i].name);
    ct_text_add(script, "' ;;\n    --crash) words='");
    for (size_t i = 0; i < ct_crasher_count; i++)
        ct_text_add(script, " %s", ct_crashers[i].name);
    ct_text_add(script, "' ;;\n");
}

/* Bash splits --mode=sig into three words, unless the user has taken = out of COMP_WORDBREAKS. */
static void write_completion(ct_text *script, const ct_cases *cases) {
    ct_text_add(
        script,
        "# shellcheck shell=bash\n_crashtest() {\n"
        "    local word=${COMP_WORDS[COMP_CWORD]} option='' kept='' words=''\n"
        "    COMPREPLY=()\n"
        "    [[ \" ${COMP_WORDS[*]:1:COMP_CWORD-1} \" == *' -- '* ]] && return\n"
        "    if [[ $word == = ]]; then\n"
        "        option=${COMP_WORDS[COMP_CWORD - 1]} word=''\n"
        "    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then\n"
        "        option=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    elif [[ $word == --*=* ]]; then\n"
        "        option=${word%%%%=*} kept=${word%%%%=*}= word=${word#*=}\n"
        "    fi\n"
        "    [[ $option == --mode && $word == *,* ]] && kept+=${word%%,*}, word=${word##*,}\n"
        "    case $option in\n");
    add_values(script, cases);
    ct_text_add(script, "    '')\n        if [[ $word == -* ]]; then\n            words='");
    ct_usage usage;
    for (size_t i = 0; (usage = ct_option_usage(i)).name; i++)
        ct_text_add(script, " --%s%s", usage.name, usage.value ? "=" : "");
    ct_text_add(script, "'\n        elif ((COMP_CWORD == 1)); then\n            words='");
    for (size_t i = 1; (usage = ct_command_usage(i)).name; i++)
        ct_text_add(script, " %s", usage.name);
    ct_text_add(script,
                "'\n        fi\n        ;;\n    esac\n"
                "    mapfile -t COMPREPLY < <(compgen -P \"$kept\" -W \"$words\" -- \"$word\")\n"
                "    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null\n"
                "    return 0\n}\ncomplete -o default -F _crashtest crashtest\n");
}

int main(int argc, char **argv) {
    ct_msan_enter_harness();
    ct_cases cases = {0};
    ct_text page = {0};
    ct_text script = {0};
    bool is_ready = argc == 3 && ct_cases_add_built_in(&cases);
    write_page(&page, &cases);
    write_completion(&script, &cases);
    bool written = is_ready && ct_output_write(argv[1], &page) && ct_output_write(argv[2], &script);
    ct_text_free(&page);
    ct_text_free(&script);
    ct_cases_free(&cases);
    return written ? 0 : 1;
}
