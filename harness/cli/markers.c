#include "cli/markers.h"

#include "arch/instruction.h"
#include "cli/io/complain.h"
#include "cli/io/output.h"

static int read_one(ct_region_report *report, const char *path) {
    ct_marked_file *file = CT_PUSH(&report->files);
    if (!file) {
        ct_complain("out of memory");
        return CT_EXIT_ERROR;
    }
    bool is_well = ct_marked_file_read(file, path);
    if (!report->verbose || file->regions.list.count == 0)
        ct_text_free(&file->contents);
    if (file->regions.list.count > 0)
        return CT_EXIT_PASS;
    ct_complain("%s: %s", path, is_well ? "no markers" : ct_text_string(&file->regions.problem));
    if (is_well)
        return CT_EXIT_FAIL;
    return file->regions.is_our_failure ? CT_EXIT_ERROR : CT_EXIT_USAGE;
}

static bool write_report(const ct_region_report *report, const ct_format *format,
                         const char *path) {
    ct_text text = {0};
    const char *error = format->write_regions(&text, report);
    bool written =
        error ? ct_complain("cannot list the regions: %s", error) : ct_output_write(path, &text);
    ct_text_free(&text);
    return written;
}

static bool write_reports(const ct_region_report *report, const ct_options *options) {
    /* Otherwise each region would load it afresh. A listing that needs it reports a failure. */
    bool holds_decoder = report->verbose && ct_instruction_decoder_hold();
    bool also_on_console = options->output && !ct_output_is_stdout(options->output);
    bool written = write_report(report, options->format, options->output) &&
                   (!also_on_console || write_report(report, &ct_formats[0], NULL));
    if (holds_decoder)
        ct_instruction_decoder_release();
    return written;
}

int ct_list_markers(const ct_options *options) {
    ct_region_report report = {.verbose = options->settings.verbose};
    int worst = CT_EXIT_PASS;
    for (size_t i = 1; i < options->operands.count; i++) {
        int status = read_one(&report, options->operands.items[i]);
        worst = status > worst ? status : worst;
    }
    if (!write_reports(&report, options))
        worst = CT_EXIT_ERROR;
    CT_EACH (file, &report.files)
        ct_marked_file_free(file);
    free(report.files.items);
    return worst;
}
