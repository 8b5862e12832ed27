#include "markers/elf_regions.h"

#include "base/lazy.h"

#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(elf_version)                                                                                 \
    X(elf_memory)                                                                                  \
    X(elf_end)                                                                                     \
    X(elf_errmsg)                                                                                  \
    X(elf_getshdrnum)                                                                              \
    X(elf_getshdrstrndx)                                                                           \
    X(elf_getscn)                                                                                  \
    X(elf_strptr)                                                                                  \
    X(gelf_getehdr)                                                                                \
    X(gelf_getshdr)                                                                                \
    X(gelf_getphdr)
CT_LAZY_LIBRARY(libelf, CT_SONAME_ELF, FUNCTIONS);

enum { LONGEST_NAME = 4096 };

typedef struct {
    Elf *elf;
    const char *image;
    size_t size;
    size_t code_size; /* so far */
    ct_regions *regions;
} elf_file;

/* A section or a segment. */
typedef struct {
    const char *name;
    uint64_t address;
    uint64_t offset;
    uint64_t size;
} part;

static bool is_damaged(const elf_file *file, const char *where) {
    const char *why = libelf.elf_errmsg(0);
    return ct_regions_reject(file->regions, "damaged ELF file: cannot read %s: %s", where,
                             why ? why : "the file is cut short, or this is not valid");
}

static bool lies_in_file(const elf_file *file, const part *piece) {
    return (piece->offset <= file->size && piece->size <= file->size - piece->offset) ||
           ct_regions_reject(file->regions, "damaged ELF file: %s reaches past the end of the file",
                             piece->name);
}

static bool add_region(const elf_file *file, const part *code, const char **kept_name, size_t start,
                       size_t end) {
    ct_regions *regions = file->regions;
    char **slot = *kept_name ? NULL : CT_PUSH(&regions->names);
    if (slot)
        *kept_name = *slot = strndup(code->name, LONGEST_NAME);
    ct_region *region = *kept_name ? CT_PUSH(&regions->list) : NULL;
    if (!region)
        return ct_regions_give_up(regions, "out of memory");
    *region = (ct_region){*kept_name, code->address + start, code->address + end,
                          file->image + code->offset + start, end - start};
    return true;
}

static bool pair_markers(const elf_file *file, const part *code) {
    const uint8_t *bytes = (const uint8_t *)file->image + code->offset;
    ct_processor processor = file->regions->processor;
    const char *kept_name = NULL;
    for (size_t from = 0;;) {
        ct_marker begin = ct_marker_next(processor, bytes, code->size, from);
        if (!begin.kind)
            return true;
        if (begin.kind == CT_END_MARKER)
            return ct_regions_reject(file->regions,
                                     "the end marker at 0x%" PRIx64
                                     " in %s is stray: it matches no begin marker",
                                     code->address + begin.offset, code->name);
        size_t start = begin.offset + CT_MARKER_SIZE;
        ct_marker end = ct_marker_next(processor, bytes, code->size, start);
        if (end.kind != CT_END_MARKER)
            return ct_regions_reject(file->regions,
                                     "the marker at 0x%" PRIx64 " in %s is never closed",
                                     code->address + begin.offset, code->name);
        if (!add_region(file, code, &kept_name, start, end.offset))
            return false;
        from = end.offset + CT_MARKER_SIZE;
    }
}

/* Parts that overlapped could make the time quadratic. */
static bool scan_code(elf_file *file, const part *code) {
    file->code_size += code->size;
    if (file->code_size > file->size)
        return ct_regions_reject(file->regions, "damaged ELF file: %s overlaps other code",
                                 code->name);
    return pair_markers(file, code);
}

static bool scan_section(elf_file *file, size_t index, size_t names) {
    char number[48];
    (void)snprintf(number, sizeof number, "section %zu", index);
    GElf_Shdr header;
    if (!libelf.gelf_getshdr(libelf.elf_getscn(file->elf, index), &header))
        return is_damaged(file, number);
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL)
        return true;
    part section = {number, header.sh_addr, header.sh_offset, header.sh_size};
    if (!(header.sh_flags & SHF_EXECINSTR))
        return lies_in_file(file, &section);
    if (names != SHN_UNDEF &&
        !(section.name = libelf.elf_strptr(file->elf, names, header.sh_name))) {
        (void)snprintf(number, sizeof number, "the name of section %zu", index);
        return is_damaged(file, number);
    }
    return lies_in_file(file, &section) && scan_code(file, &section);
}

static bool scan_sections(elf_file *file) {
    size_t count = 0;
    size_t names = 0;
    /* libelf takes a table that is cut short for an empty one. */
    if (libelf.elf_getshdrnum(file->elf, &count) != 0 || count == 0 ||
        libelf.elf_getshdrstrndx(file->elf, &names) != 0)
        return is_damaged(file, "the section table");
    for (size_t index = 1; index < count; index++)
        if (!scan_section(file, index, names))
            return false;
    return true;
}

static bool scan_segments(elf_file *file, int count) {
    for (int index = 0; index < count; index++) {
        char name[32];
        (void)snprintf(name, sizeof name, "segment %d", index);
        GElf_Phdr header;
        if (!libelf.gelf_getphdr(file->elf, index, &header))
            return is_damaged(file, name);
        const part segment = {name, header.p_vaddr, header.p_offset, header.p_filesz};
        if (header.p_type == PT_LOAD && (!lies_in_file(file, &segment) ||
                                         ((header.p_flags & PF_X) && !scan_code(file, &segment))))
            return false;
    }
    return true;
}

static bool scan(elf_file *file) {
    GElf_Ehdr header;
    if (!file->elf || !libelf.gelf_getehdr(file->elf, &header))
        return is_damaged(file, "the header or its tables");
    if (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64)
        return ct_regions_reject(file->regions,
                                 "this ELF file is for machine %u, not for x86-64 or AArch64",
                                 header.e_machine);
    file->regions->processor = header.e_machine == EM_X86_64 ? CT_X86_64 : CT_AARCH64;
    if (!header.e_shoff && !header.e_phnum)
        return ct_regions_reject(file->regions, "damaged ELF file: it has no sections or segments");
    return header.e_shoff ? scan_sections(file) : scan_segments(file, header.e_phnum);
}

bool ct_elf_regions(char *image, size_t size, ct_regions *regions) {
    if (!ct_lazy_open(&libelf_library))
        return ct_regions_give_up(regions, ct_lazy_error());
    libelf.elf_version(EV_CURRENT);
    elf_file file = {libelf.elf_memory(image, size), image, size, 0, regions};
    bool scanned = scan(&file);
    libelf.elf_end(file.elf);
    ct_lazy_close(&libelf_library);
    return scanned;
}
