#include "scenario/expect_file.h"

#include "base/clock.h"
#include "inspect/pattern.h"

#include <errno.h>
#include <search.h>

/* A file system that keeps no fractions may round down by two seconds. */
static bool is_since(int64_t stamp, const ct_snapshot *before) {
    return stamp + (stamp % CT_SECOND ? 0 : 2 * CT_SECOND) >= before->run_began;
}

bool ct_file_was_written(const ct_snapshot *before, const ct_known_file *file) {
    const ct_old_file *old = ct_snapshot_find(before, file);
    /* It may be an old one that was moved or linked to where the glob looks. */
    if (!old)
        return is_since(file->modified, before);
    return old->file.size != file->size || old->file.modified != file->modified ||
           ct_old_file_was_emptied(old);
}

static bool begins_alike(const ct_text *content, const ct_text *old) {
    size_t shared = content->size < old->size ? content->size : old->size;
    return memcmp(ct_text_string(content), ct_text_string(old), shared) == 0;
}

static bool extends(const ct_text *content, const ct_old_file *old) {
    return old->content.size && content->size >= old->file.size &&
           begins_alike(content, &old->content);
}

/* A file that was emptied and is as large again gave its reader this run's text. */
static bool was_refilled(const ct_old_file *old) {
    struct stat now;
    return ct_old_file_was_emptied(old) && !old->was_read_first &&
           stat(old->file.path, &now) == 0 && (size_t)now.st_size >= old->file.size;
}

/* Whether the file's own old text may have lasted, since it was not written anew. */
static bool has_lasted(const ct_old_file *own, const ct_text *content) {
    bool was_rewritten_through_mapping = !own->was_changed && own->file.size == content->size &&
                                         begins_alike(content, &own->content);
    return own->file.size && !was_rewritten_through_mapping &&
           (own->was_read_first || !ct_old_file_was_emptied(own));
}

/* An old file that the run read, and then copied to this one or replaced by it. Or NULL. */
static const ct_old_file *source_of(const ct_snapshot *before, const ct_known_file *file,
                                    const ct_text *content) {
    const ct_old_file *own = ct_snapshot_find(before, file);
    const ct_old_file *source = NULL;
    CT_EACH (old, &before->files)
        if (old->was_read && old != own && (!source || old->file.size > source->file.size) &&
            (extends(content, old) ||
             (old->was_read_first && strcmp(old->file.path, file->path) == 0)) &&
            !was_refilled(old))
            source = old;
    return source;
}

static int compare_lines(const void *one, const void *other) {
    for (const char *first = one, *second = other;; first++, second++) {
        int left = *first == '\n' ? 0 : *first;
        int right = *second == '\n' ? 0 : *second;
        if (left != right || !left)
            return left - right;
    }
}

static void keep_line(void *line) {
    (void)line;
}

/* Turns each line that `old` has too into NULs, which no match spans. */
static bool blank_old_lines(ct_text *content, const ct_text *old) {
    void *lines = NULL;
    bool has_memory = true;
    for (size_t at = 0; has_memory && at < old->size; at += strcspn(old->data + at, "\n") + 1)
        has_memory = tsearch(old->data + at, &lines, compare_lines) != NULL;
    for (size_t at = 0, length; at < content->size; at += length + 1) {
        length = strcspn(content->data + at, "\n");
        if (tfind(content->data + at, &lines, compare_lines))
            memset(content->data + at, 0, length);
    }
    tdestroy(lines, keep_line);
    return has_memory;
}

/* Of a file that only grew or shrank, the old part does not count; of an edited one, the old lines.
 */
static ct_match search_new_part(const char *pattern, ct_text *content, const ct_old_file *old) {
    if (begins_alike(content, &old->content) || old->content.size < old->file.size)
        return old->file.size < content->size
                   ? ct_pattern_search(pattern, content->data + old->file.size,
                                       content->size - old->file.size)
                   : CT_NO_MATCH;
    return blank_old_lines(content, &old->content)
               ? ct_pattern_search(pattern, content->data, content->size)
               : CT_MATCH_FAILED;
}

static const char exhausted[] = "the search ran out of time or memory";

/* Returns NULL, or why it cannot tell whether what the run wrote to the file matches. */
static const char *search(ct_snapshot *before, const ct_known_file *file, const char *pattern,
                          bool *matched) {
    ct_text content = {0};
    ct_snapshot_take_notices(before, true);
    int error = file->size > CT_LARGEST_FILE
                    ? EFBIG
                    : ct_text_add_file_within(&content, file->path, CT_LARGEST_FILE);
    ct_snapshot_take_notices(before, false);
    const ct_old_file *own = ct_snapshot_find(before, file);
    const ct_old_file *origin = !error && own && has_lasted(own, &content) ? own : NULL;
    ct_match match = CT_NO_MATCH;
    if (!error && !origin)
        match = ct_pattern_search(pattern, ct_text_string(&content), content.size);
    if (match == CT_MATCH)
        origin = source_of(before, file, &content);
    if (origin)
        match = search_new_part(pattern, &content, origin);
    ct_text_free(&content);
    if (match == CT_MATCH && file->born && !is_since(file->born, before) && !own)
        return "it is an old file from elsewhere, so its new part is not known";
    *matched = match == CT_MATCH;
    if (match == CT_MATCH_FAILED)
        return exhausted;
    error = origin && !*matched ? origin->watch_error : error;
    return error ? strerror(error) : NULL;
}

static void add_failure(const ct_file_claim *claim, const ct_snapshot *before,
                        const ct_known_files *now, ct_judgement *judgement) {
    ct_text *reason = &judgement->reason;
    if (judgement->verdict == CT_FAILED)
        ct_text_add(reason, "; ");
    else
        ct_decide(judgement, CT_FAILED, "%s", "");
    ct_text_add(reason, "expected a file %s that matches \"%s\", but ", claim->glob,
                claim->pattern);
    CT_EACH (file, now) {
        if (ct_file_was_written(before, file)) {
            ct_text_add(reason, "what this run wrote to %s does not%s", basename(file->path),
                        before->files.count ? ", and older text does not count" : "");
            return;
        }
    }
    ct_text_add(reason, "this run wrote none%s", now->count ? ", and older ones do not count" : "");
}

void ct_judge_file(const ct_file_claim *claim, const char *folder, ct_snapshot *before,
                   ct_judgement *judgement) {
    ct_known_files now = {0};
    int error = ct_files_list(&now, folder, claim->glob);
    const char *doubt = error ? strerror(error) : NULL;
    bool matched = false;
    for (size_t i = 0; !error && !matched && doubt != exhausted && i < now.count; i++) {
        const char *own = ct_file_was_written(before, &now.items[i])
                              ? search(before, &now.items[i], claim->pattern, &matched)
                              : NULL;
        doubt = own ? own : doubt;
    }
    if (!matched && doubt && judgement->verdict != CT_FAILED)
        ct_decide(judgement, CT_ERRED, "cannot tell what this run wrote to %s: %s", claim->glob,
                  doubt);
    else if (!matched)
        add_failure(claim, before, &now, judgement);
    ct_files_free(&now);
}
