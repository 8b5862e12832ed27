#include "markers/marked_file.h"

#include "markers/assembly_regions.h"
#include "markers/elf_regions.h"

#include <elf.h>
#include <errno.h>
#include <iconv.h>
#include <sys/stat.h>

static bool starts_with(const ct_text *text, const char *bytes) {
    return strncmp(ct_text_string(text), bytes, strlen(bytes)) == 0;
}

static bool load(ct_marked_file *file) {
    const size_t limit = (size_t)CT_MARKED_FILE_LIMIT_MIB << 20;
    struct stat status;
    int error = stat(file->path, &status) == 0 && (size_t)status.st_size > limit
                    ? EFBIG
                    : ct_text_add_file_within(&file->contents, file->path, limit);
    if (error == EFBIG)
        return ct_regions_reject(&file->regions, "the file is larger than the limit of %d MiB",
                                 CT_MARKED_FILE_LIMIT_MIB);
    if (error == ENOMEM)
        return ct_regions_give_up(&file->regions, "out of memory");
    return !error || ct_regions_reject(&file->regions, "%s", strerror(error));
}

/* Windows PowerShell saves a compiler's output so. */
static bool convert_utf16(ct_marked_file *file) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return ct_regions_give_up(&file->regions, "the C library cannot convert UTF-16");
    ct_text converted = {0};
    char *in = file->contents.data;
    size_t left = file->contents.size;
    bool is_valid = true;
    while (is_valid && left) {
        char block[4096];
        char *out = block;
        size_t room = sizeof block;
        is_valid = iconv(converter, &in, &left, &out, &room) != (size_t)-1 || errno == E2BIG;
        ct_text_append(&converted, block, sizeof block - room);
    }
    iconv_close(converter);
    size_t done = file->contents.size - left;
    ct_text_free(&file->contents);
    file->contents = converted;
    if (converted.failed)
        return ct_regions_give_up(&file->regions, "out of memory");
    return is_valid || ct_regions_reject(&file->regions, "bad UTF-16 at byte %zu", done);
}

/* A carriage return ends a line by itself only in a file that has no line feed. */
static void make_plain(ct_text *text) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    bool has_line_feed = strchr(ct_text_string(text), '\n');
    size_t size = 0;
    for (size_t at = starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
         at < text->size; at++) {
        if (text->data[at] != '\r')
            text->data[size++] = text->data[at];
        else if (!has_line_feed)
            text->data[size++] = '\n';
    }
    ct_text_truncate(text, size);
}

static bool scan(ct_marked_file *file) {
    ct_text *contents = &file->contents;
    if (starts_with(contents, ELFMAG))
        return ct_elf_regions(contents->data, contents->size, &file->regions);
    if (starts_with(contents, "!<arch>\n") || starts_with(contents, "!<thin>\n"))
        return ct_regions_reject(&file->regions, "this is an archive; name the objects in it");
    if ((starts_with(contents, "\xff\xfe") || starts_with(contents, "\xfe\xff")) &&
        !convert_utf16(file))
        return false;
    size_t length = strlen(ct_text_string(contents));
    if (length < contents->size)
        return ct_regions_reject(&file->regions, "neither ELF nor assembly text: byte %zu is a NUL",
                                 length);
    make_plain(contents);
    return ct_assembly_regions(ct_text_string(contents), contents->size, &file->regions);
}

bool ct_marked_file_read(ct_marked_file *file, const char *path) {
    *file = (ct_marked_file){.path = path};
    bool is_well = load(file) && scan(file);
    if (!is_well)
        file->regions.list.count = 0;
    return is_well;
}

void ct_marked_file_free(ct_marked_file *file) {
    ct_regions_free(&file->regions);
    ct_text_free(&file->contents);
}
