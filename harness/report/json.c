#include "report/json.h"

#include "base/clock.h"
#include "base/lazy.h"
#include "inspect/signals.h"
#include "judge/describe.h"
#include "report/findings.h"
#include "report/machine.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(json_pack)                                                                                   \
    X(json_array)                                                                                  \
    X(json_integer)                                                                                \
    X(json_string)                                                                                 \
    X(json_array_append_new)                                                                       \
    X(json_dump_callback)                                                                          \
    X(json_delete)
CT_LAZY_LIBRARY(jansson, CT_SONAME_JANSSON, FUNCTIONS);

/* A value that cannot be made is NULL, which makes whatever should hold it NULL too. */
static json_t *append(json_t *array, json_t *item) {
    if (jansson.json_array_append_new(array, item) == 0)
        return array;
    jansson.json_delete(array);
    return NULL;
}

static json_t *printable(const char *string) {
    ct_text text = {0};
    ct_text_add_printable(&text, string, strlen(string));
    json_t *value = text.failed ? NULL : jansson.json_string(ct_text_string(&text));
    ct_text_free(&text);
    return value;
}

/* As a string, because JSON readers round large numbers. */
static ct_name hexadecimal(uintptr_t value) {
    ct_name name;
    (void)snprintf(name.text, sizeof name.text, "0x%" PRIxPTR, value);
    return name;
}

static json_t *event_json(const ct_outcome_event *event) {
    bool is_fault = event->kind == CT_EVENT_FAULT;
    ct_name signal = ct_signal_name(event->signo);
    ct_name code = ct_code_name(event->signo, event->code);
    ct_name address = hexadecimal(event->address);
    ct_name pc = hexadecimal(event->pc);
    return jansson.json_pack("{ss so si ss* ss* ss* ss*}", "kind", ct_event_kind_name(event->kind),
                             "text", printable(event->text), "thread", event->thread, "signal",
                             event->signo ? signal.text : NULL, "code", is_fault ? code.text : NULL,
                             "address", is_fault && !ct_is_sent(event->code) ? address.text : NULL,
                             "pc", event->pc || is_fault ? pc.text : NULL);
}

static json_t *verdict_counts(const size_t *counts) {
    return jansson.json_pack("{sI sI sI sI}", "pass", (json_int_t)counts[CT_PASSED], "fail",
                             (json_int_t)counts[CT_FAILED], "skip", (json_int_t)counts[CT_SKIPPED],
                             "error", (json_int_t)counts[CT_ERRED]);
}

static double seconds(int64_t nanoseconds) {
    return (double)nanoseconds / (double)CT_SECOND;
}

static json_t *comparison_json(const ct_report *report, const ct_entry *entry) {
    const ct_baseline_case *before = entry->before;
    return jansson.json_pack("{ss? ss}", "verdict",
                             before ? ct_verdict_name(before->verdict) : NULL, "change",
                             ct_changes[ct_report_change(report, entry)].key);
}

static json_t *reason_json(const ct_entry *entry) {
    ct_text reason = {0};
    ct_report_add_advised(&reason, entry);
    json_t *value = reason.failed ? NULL : printable(ct_text_string(&reason));
    ct_text_free(&reason);
    return value;
}

static json_t *events_json(const ct_outcome *outcome) {
    json_t *events = jansson.json_array();
    CT_EACH (event, &outcome->events)
        events = append(events, event_json(event));
    return events;
}

static json_t *entry_json(const ct_report *report, const ct_entry *entry) {
    const ct_outcome *outcome = &entry->outcome;
    json_t *encodings = NULL;
    if (outcome->counts.has_encodings)
        encodings =
            jansson.json_pack("{sI sI}", "tried", (json_int_t)outcome->counts.encodings_tried,
                              "wrong", (json_int_t)outcome->counts.encodings_wrong);
    return jansson.json_pack(
        "{so so* so* ss so* so* so so so sf so* so}", "name", printable(entry->name), "suite",
        entry->suite ? printable(entry->suite) : NULL, "scenario",
        entry->suite ? printable(entry->scenario) : NULL, "verdict",
        ct_verdict_name(outcome->judgement.verdict), "known_failure",
        entry->known_failure ? printable(entry->known_failure) : NULL, "baseline",
        report->baseline ? comparison_json(report, entry) : NULL, "reason", reason_json(entry),
        "detail", printable(ct_text_string(&outcome->detail)), "runs",
        verdict_counts(outcome->counts.runs), "seconds", seconds(outcome->counts.nanoseconds),
        "encodings", encodings, "events", events_json(outcome));
}

static json_t *finding_json(const ct_audit_finding *finding) {
    const ct_entry *example = finding->example;
    json_t *cases = jansson.json_array();
    CT_EACH (entry, &finding->cases)
        cases = append(cases, printable((*entry)->name));
    return jansson.json_pack("{ss ss ss sb so ss so so ss? so}", "id", finding->row.id, "rank",
                             ct_rank_name(finding->row.rank), "title", finding->row.title, "known",
                             finding->is_known, "cases", cases, "example", example->name, "reason",
                             printable(ct_text_string(&example->outcome.judgement.reason)),
                             "events", events_json(&example->outcome), "remedy",
                             finding->row.remedy, "replay",
                             printable(ct_text_string(&example->replay)));
}

static json_t *findings_json(const ct_report *report) {
    ct_audit_findings findings = {0};
    json_t *array = NULL;
    if (ct_gather_findings(report, &findings)) {
        array = jansson.json_array();
        CT_EACH (finding, &findings)
            array = append(array, finding_json(finding));
    }
    ct_audit_findings_free(&findings);
    return array;
}

static json_t *listed_json(const ct_report *report, const ct_entry *entry) {
    (void)report;
    return jansson.json_pack("{so so}", "name", printable(entry->name), "summary",
                             printable(entry->summary));
}

static int add_bytes(const char *bytes, size_t size, void *text) {
    ct_text_append(text, bytes, size);
    return 0;
}

/* Writes and frees the root, and closes the library. */
static const char *finish(ct_text *text, json_t *root) {
    bool written = root && jansson.json_dump_callback(root, add_bytes, text,
                                                      JSON_INDENT(2) | JSON_REAL_PRECISION(4)) == 0;
    ct_text_add(text, "\n");
    jansson.json_delete(root);
    ct_lazy_close(&jansson_library);
    return written ? NULL : "out of memory";
}

static const char *write_cases(ct_text *text, const ct_report *report,
                               json_t *(*convert)(const ct_report *, const ct_entry *)) {
    if (!ct_lazy_open(&jansson_library))
        return ct_lazy_error();
    json_t *cases = jansson.json_array();
    for (size_t i = 0; i < report->count; i++)
        cases = append(cases, convert(report, &report->entries[i]));
    json_t *root = report->is_audit ? jansson.json_pack("{si ss so so}", "format", CT_JSON_FORMAT,
                                                        "version", CT_VERSION, "findings",
                                                        findings_json(report), "cases", cases)
                                    : jansson.json_pack("{si ss so}", "format", CT_JSON_FORMAT,
                                                        "version", CT_VERSION, "cases", cases);
    return finish(text, root);
}

const char *ct_json_write(ct_text *text, const ct_report *report) {
    return write_cases(text, report, entry_json);
}

const char *ct_json_write_list(ct_text *text, const ct_report *report) {
    return write_cases(text, report, listed_json);
}

static json_t *gpu_json(const ct_gpu *gpu) {
    ct_name vendor = ct_pci_id(gpu->vendor);
    ct_name device = ct_pci_id(gpu->device);
    return jansson.json_pack("{so ss? ss? ss?}", "address", printable(gpu->address), "vendor",
                             gpu->vendor < 0 ? NULL : vendor.text, "device",
                             gpu->device < 0 ? NULL : device.text, "vendor_name",
                             ct_gpu_vendor_name(gpu));
}

const char *ct_json_write_machine(ct_text *text, const ct_machine *machine) {
    if (!ct_lazy_open(&jansson_library))
        return ct_lazy_error();
    json_t *features = jansson.json_array();
    CT_EACH (feature, &machine->features)
        features = append(features, jansson.json_pack("{ss sb so}", "name", feature->name,
                                                      "available", feature->is_available, "detail",
                                                      printable(ct_text_string(&feature->detail))));
    json_t *gpus = jansson.json_array();
    CT_EACH (gpu, &machine->gpus)
        gpus = append(gpus, gpu_json(gpu));
    return finish(text, jansson.json_pack(
                            "{si ss ss? so sI sI so so so}", "format", CT_JSON_FORMAT, "version",
                            CT_VERSION, "observer", machine->observer, "observer_reason",
                            printable(ct_text_string(&machine->observer_reason)),
                            "minimum_signal_stack", (json_int_t)machine->minimum_signal_stack,
                            "signal_frame", (json_int_t)machine->signal_frame, "cores",
                            printable(ct_text_string(&machine->cores)), "features", features,
                            "gpus", gpus));
}

/* A kernel's addresses are too large for jansson's integers. */
static json_t *address_json(uint64_t address) {
    return address > INT64_MAX ? jansson.json_string(hexadecimal(address).text)
                               : jansson.json_integer((json_int_t)address);
}

static json_t *region_json(const ct_marked_file *file, const ct_region *region,
                           const char *listing) {
    if (!region->section)
        return jansson.json_pack("{so sI sI ss*}", "file", printable(file->path), "first",
                                 (json_int_t)region->start, "last", (json_int_t)region->end - 1,
                                 "listing", listing);
    return jansson.json_pack("{so so so so ss*}", "file", printable(file->path), "section",
                             printable(region->section), "start", address_json(region->start),
                             "end", address_json(region->end), "listing", listing);
}

const char *ct_json_write_regions(ct_text *text, const ct_region_report *report) {
    if (!ct_lazy_open(&jansson_library))
        return ct_lazy_error();
    const char *error = NULL;
    json_t *regions = jansson.json_array();
    CT_EACH (file, &report->files)
        CT_EACH (region, &file->regions.list) {
            ct_text listing = {0};
            if (report->verbose && !error)
                error = ct_region_add_listing(&listing, "", file, region);
            const char *shown = report->verbose ? ct_text_string(&listing) : NULL;
            regions = append(regions, listing.failed ? NULL : region_json(file, region, shown));
            ct_text_free(&listing);
        }
    const char *unwritten =
        finish(text, jansson.json_pack("{si ss so}", "format", CT_JSON_FORMAT, "version",
                                       CT_VERSION, "regions", regions));
    return error ? error : unwritten;
}
