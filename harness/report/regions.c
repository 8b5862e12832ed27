#include "report/regions.h"

#include "arch/instruction.h"
#include "base/lazy.h"

#include <inttypes.h>
#include <sys/param.h>

/* Adds one instruction, and returns its length. Only this processor's can be decoded. */
static size_t add_x86(ct_text *text, const uint8_t *code, size_t size, bool is_own) {
    enum { USUAL_MOST = 8 };
    ct_instruction instruction = {.length = (uint8_t)MIN(size, USUAL_MOST)};
    if (is_own)
        ct_instruction_decode(code, size, &instruction);
    size_t length = instruction.length ? instruction.length : 1;
    for (size_t i = 0; i < length; i++)
        ct_text_add(text, "%02x ", code[i]);
    ct_text_add(text, "%*s %s\n", length < USUAL_MOST ? 3 * (int)(USUAL_MOST - length) : 0, "",
                instruction.length ? instruction.text : "(no instruction)");
    return length;
}

/* Both markers are aligned, so a region is whole words. */
static size_t add_aarch64(ct_text *text, const uint8_t *code, size_t size, bool is_own) {
    ct_instruction instruction = {0};
    if (is_own)
        ct_instruction_decode(code, size, &instruction);
    ct_text_add(text, "%02x%02x%02x%02x%s%s\n", code[3], code[2], code[1], code[0],
                is_own ? "  " : "", instruction.text);
    return 4;
}

const char *ct_region_add_listing(ct_text *text, const char *indent, const ct_marked_file *file,
                                  const ct_region *region) {
    if (!region->section) {
        ct_text_add_indented(text, indent, region->bytes, region->size);
        return NULL;
    }
    ct_processor processor = file->regions.processor;
    bool is_own = processor == CT_OWN_PROCESSOR;
    if (is_own && !ct_instruction_decoder_hold())
        return ct_lazy_error();
    const uint8_t *code = (const uint8_t *)region->bytes;
    for (size_t at = 0; at < region->size;) {
        ct_text_add(text, "%s0x%" PRIx64 "  ", indent, region->start + at);
        at += (processor == CT_X86_64 ? add_x86 : add_aarch64)(text, code + at, region->size - at,
                                                               is_own);
    }
    if (is_own)
        ct_instruction_decoder_release();
    return NULL;
}

static void add_heading(ct_text *text, const ct_marked_file *file, const ct_region *region) {
    ct_text_add_printable(text, file->path, strlen(file->path));
    ct_text_add(text, ": ");
    if (region->section) {
        ct_text_add_printable(text, region->section, strlen(region->section));
        ct_text_add(text, " 0x%" PRIx64 "-0x%" PRIx64 " (%zu byte%s)\n", region->start, region->end,
                    region->size, region->size == 1 ? "" : "s");
    } else if (region->start == region->end) {
        ct_text_add(text, "no lines, after line %" PRIu64 "\n", region->start - 1);
    } else {
        ct_text_add(text, "lines %" PRIu64 "-%" PRIu64 "\n", region->start, region->end - 1);
    }
}

const char *ct_console_write_regions(ct_text *text, const ct_region_report *report) {
    CT_EACH (file, &report->files)
        CT_EACH (region, &file->regions.list) {
            add_heading(text, file, region);
            const char *error =
                report->verbose ? ct_region_add_listing(text, "    ", file, region) : NULL;
            if (error)
                return error;
        }
    return NULL;
}
