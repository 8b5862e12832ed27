#include "inspect/symbols/symbols.h"

#include "base/array.h"
#include "base/headroom.h"
#include "base/lazy.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTIONS(X)                                                                               \
    X(elf_begin)                                                                                   \
    X(elf_cntl)                                                                                    \
    X(dwfl_begin)                                                                                  \
    X(dwfl_end)                                                                                    \
    X(dwfl_errmsg)                                                                                 \
    X(dwfl_linux_proc_find_elf)                                                                    \
    X(dwfl_build_id_find_debuginfo)                                                                \
    X(dwfl_linux_proc_maps_report)                                                                 \
    X(dwfl_linux_proc_report)                                                                      \
    X(dwfl_report_end)                                                                             \
    X(dwfl_addrmodule)                                                                             \
    X(dwfl_getmodules)                                                                             \
    X(dwfl_module_info)                                                                            \
    X(dwfl_module_getelf)                                                                          \
    X(dwfl_module_addrinfo)                                                                        \
    X(dwfl_module_getsymtab)                                                                       \
    X(dwfl_module_getsymtab_first_global)                                                          \
    X(dwfl_module_getsym_info)                                                                     \
    X(dwfl_module_nextcu)                                                                          \
    X(dwarf_haspc)                                                                                 \
    X(dwarf_getsrc_die)                                                                            \
    X(dwarf_lineno)                                                                                \
    X(dwarf_linesrc)                                                                               \
    X(dwarf_getscopes)                                                                             \
    X(dwarf_getscopes_die)                                                                         \
    X(dwarf_attr_integrate)                                                                        \
    X(dwarf_formstring)                                                                            \
    X(dwarf_tag)                                                                                   \
    X(dwarf_diename)
CT_LAZY_LIBRARY(dw, CT_SONAME_DW, FUNCTIONS);

enum { HEADROOM_MEBIBYTES = 64 };

/* libdw reads a unit's line table in a frame of 150 KiB. */
enum { LINE_TABLE_KIBIBYTES = 224 };

struct ct_symbols {
    Dwfl_Callbacks callbacks;
    Dwfl *session;
    char *demangled;
};

/* libdw would keep a descriptor for each module, and see no symbols in those past the limit. */
static int find_module_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                            char **found, Elf **elf) {
    int file = dw.dwfl_linux_proc_find_elf(module, data, name, base, found, elf);
    if (file < 0 || *elf)
        return file;
    *elf = dw.elf_begin(file, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (!*elf || dw.elf_cntl(*elf, ELF_C_FDREAD) != 0)
        return file;
    close(file);
    return -1;
}

/* The C library's separate debug file, where installed, takes a tenth of a second to unpack, and
 * would rename `abort` to `__GI_abort`. Other modules' are looked up by build id: the standard
 * search would also ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word crc, char **found) {
    if (strstr(name, "/libc.so.") || strstr(name, "/ld-linux"))
        return -1;
    return dw.dwfl_build_id_find_debuginfo(module, data, name, base, file, link, crc, found);
}

static bool report_modules(Dwfl *session, const ct_text *map) {
    FILE *lines = fmemopen(map->data, map->size, "r");
    if (!lines)
        return false;
    bool reported = dw.dwfl_linux_proc_maps_report(session, lines) == 0;
    (void)fclose(lines);
    return dw.dwfl_report_end(session, NULL, NULL) == 0 && reported;
}

static ct_symbols *open_empty(const char **error) {
    *error = "out of memory";
    if (!ct_has_headroom(HEADROOM_MEBIBYTES))
        return NULL;
    /* Never closed: libdw keeps thread-local state that unloading would leak. */
    if (!dw_library.users && !ct_lazy_open(&dw_library)) {
        *error = ct_lazy_error();
        return NULL;
    }
    ct_symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols)
        return NULL;
    symbols->callbacks.find_elf = find_module_file;
    symbols->callbacks.find_debuginfo = find_debug_file;
    symbols->session = dw.dwfl_begin(&symbols->callbacks);
    if (symbols->session)
        return symbols;
    ct_symbols_close(symbols);
    return NULL;
}

ct_symbols *ct_symbols_open(const ct_text *map, const char **error) {
    ct_symbols *symbols = open_empty(error);
    if (symbols && report_modules(symbols->session, map))
        return symbols;
    ct_symbols_close(symbols);
    return NULL;
}

ct_symbols *ct_symbols_open_live(pid_t thread) {
    const char *error = NULL;
    ct_symbols *symbols = open_empty(&error);
    if (symbols && dw.dwfl_linux_proc_report(symbols->session, thread) == 0 &&
        dw.dwfl_report_end(symbols->session, NULL, NULL) == 0)
        return symbols;
    ct_symbols_close(symbols);
    return NULL;
}

struct Dwfl *ct_symbols_session(const ct_symbols *symbols) {
    return symbols->session;
}

void ct_symbols_close(ct_symbols *symbols) {
    if (!symbols)
        return;
    dw.dwfl_end(symbols->session);
    free(symbols->demangled);
    free(symbols);
}

static const char *demangle(ct_symbols *symbols, const char *name) {
    static char *(*demangler)(const char *, char *, size_t *, int *);
    if (!name || strncmp(name, "_Z", 2) != 0)
        return name;
    void *runtime = demangler ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    if (runtime)
        *(void **)&demangler = dlsym(runtime, "__cxa_demangle");
    free(symbols->demangled);
    symbols->demangled = demangler ? demangler(name, NULL, NULL, NULL) : NULL;
    return symbols->demangled ? symbols->demangled : name;
}

static const char *inlined_function(Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    int count = dw.dwarf_getscopes(unit, address, &scopes);
    for (int i = 0; i < count && !name; i++)
        if (dw.dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
            name = dw.dwarf_diename(&scopes[i]);
    free(scopes);
    return name;
}

/* Scans the units, because clang writes no table of their address ranges. */
static Dwarf_Die *unit_of(Dwfl_Module *module, uintptr_t address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = NULL;
    while ((unit = dw.dwfl_module_nextcu(module, unit, bias)))
        if (dw.dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static void locate_line(Dwfl_Module *module, uintptr_t address, ct_location *location) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_of(module, address, &bias);
    if (!unit)
        return;
    Dwarf_Line *line =
        ct_has_stack_room(LINE_TABLE_KIBIBYTES) ? dw.dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && dw.dwarf_lineno(line, &location->line) == 0)
        location->file = dw.dwarf_linesrc(line, NULL, NULL);
    location->inlined = inlined_function(unit, address - bias);
}

ct_location ct_symbols_locate(ct_symbols *symbols, uintptr_t address) {
    ct_location location = {0};
    Dwfl_Module *module = dw.dwfl_addrmodule(symbols->session, address);
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    const char *path = dw.dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL);
    if (!path || address < start || address >= end)
        return location;
    Dwarf_Addr bias = 0;
    location.module = path;
    location.offset = address - (dw.dwfl_module_getelf(module, &bias) ? bias : start);
    GElf_Off into = 0;
    GElf_Sym symbol = {0};
    const char *name = dw.dwfl_module_addrinfo(module, address, &into, &symbol, NULL, NULL, NULL);
    /* In a stripped module the nearest symbol may be another function's. Arm's $x and $d only say
     * where code and data begin. */
    if (name && (into < symbol.st_size || (into == 0 && name[0] != '$')))
        location.function = demangle(symbols, name);
    locate_line(module, address, &location);
    return location;
}

static void add_inlined(ct_symbols *symbols, Dwarf_Die *scope, ct_text *names) {
    Dwarf_Attribute attribute;
    const char *mangled =
        dw.dwarf_formstring(dw.dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));
    const char *name = mangled ? demangle(symbols, mangled) : dw.dwarf_diename(scope);
    if (name && dw.dwarf_tag(scope) == DW_TAG_inlined_subroutine)
        ct_text_add(names, "%s\n", name);
}

void ct_symbols_add_functions(ct_symbols *symbols, uintptr_t address, ct_text *names) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_of(dw.dwfl_addrmodule(symbols->session, address), address, &bias);
    Dwarf_Die *innermost = NULL;
    Dwarf_Die *scopes = NULL;
    /* The first call leaves an inlined function for its definition, and the second does not. */
    int count = dw.dwarf_getscopes(unit, address - bias, &innermost) > 0
                    ? dw.dwarf_getscopes_die(innermost, &scopes)
                    : 0;
    for (int i = 0; i < count; i++)
        add_inlined(symbols, &scopes[i], names);
    free(innermost);
    free(scopes);
    const char *function = ct_symbols_locate(symbols, address).function;
    if (function)
        ct_text_add(names, "%s\n", function);
}

typedef struct {
    ct_function_search search;
    ct_symbols *symbols;
} errand;

static bool is_clone_suffix(const char *suffix) {
    static const char *const clones[] = {".cold",      ".part.", ".isra.", ".constprop.",
                                         ".lto_priv.", ".llvm.", ".abi0",  "@"};
    for (size_t i = 0; i < sizeof clones / sizeof *clones; i++)
        if (strncmp(suffix, clones[i], strlen(clones[i])) == 0)
            return true;
    return false;
}

/* Whether a symbol that ends so is called in place of the function, or is a version of it. */
static bool is_entry_suffix(const char *suffix) {
    return !*suffix ||
           (is_clone_suffix(suffix) && !strstr(suffix, ".cold") && !strstr(suffix, ".part."));
}

static bool symbol_is(ct_symbols *symbols, const char *symbol, const char *name,
                      bool may_be_scoped) {
    size_t length = strlen(name);
    if (strncmp(symbol, name, length) == 0 && is_entry_suffix(symbol + length))
        return true;
    /* Demangling is slow, so only a symbol that holds the name's last part gets it. */
    const char *last = strrchr(name, ':');
    return (last || may_be_scoped) && strncmp(symbol, "_Z", 2) == 0 &&
           (strpbrk(name, "(<") || strstr(symbol, last ? last + 1 : name)) &&
           ct_function_is(demangle(symbols, symbol), name);
}

static int search_module(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr start,
                         void *argument) {
    (void)data, (void)path, (void)start;
    const ct_function_search *wanted = &((const errand *)argument)->search;
    ct_symbols *symbols = ((const errand *)argument)->symbols;
    int count = dw.dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol = {0};
        GElf_Addr address = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name =
            dw.dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
            (wanted->is_plain_c && strncmp(name, "_Z", 2) == 0))
            continue;
        for (size_t n = 0; n < wanted->count; n++)
            if (symbol_is(symbols, name, wanted->names[n], !wanted->is_plain_c))
                wanted->found(wanted->context, n, address);
    }
    return DWARF_CB_OK;
}

void ct_symbols_find(ct_symbols *symbols, ct_function_search search) {
    dw.dwfl_getmodules(symbols->session, search_module, &(errand){search, symbols}, 0);
}

typedef struct {
    ct_import_search search;
    CT_ARRAY(const char *) names;
    bool is_sorted; /* so the providers' turn has come */
} imports;

static int by_unversioned_name(const void *first, const void *second) {
    const char *one = *(const char *const *)first;
    const char *other = *(const char *const *)second;
    for (; *one == *other && *one && *one != '@'; one++)
        other++;
    return (*one == '@' ? 0 : *one) - (*other == '@' ? 0 : *other);
}

static int search_imports(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr start,
                          void *argument) {
    (void)data, (void)start;
    imports *self = argument;
    bool provides = self->search.provides(path, strlen(path));
    int count = provides == self->is_sorted ? dw.dwfl_module_getsymtab(module) : 0;
    for (int i = count ? dw.dwfl_module_getsymtab_first_global(module) : 0; i < count; i++) {
        GElf_Sym symbol = {0};
        GElf_Addr address = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name =
            dw.dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || provides == (section == SHN_UNDEF))
            continue;
        if (!provides) {
            const char **added = CT_PUSH(&self->names);
            if (!added)
                return DWARF_CB_ABORT;
            *added = name;
        } else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                   bsearch(&name, self->names.items, self->names.count, sizeof name,
                           by_unversioned_name)) {
            char plain[256];
            (void)snprintf(plain, sizeof plain, "%.*s", (int)strcspn(name, "@"), name);
            self->search.found(self->search.context, plain, address);
        }
    }
    return DWARF_CB_OK;
}

bool ct_symbols_find_imports(ct_symbols *symbols, ct_import_search search) {
    imports self = {.search = search};
    self.is_sorted = dw.dwfl_getmodules(symbols->session, search_imports, &self, 0) == 0;
    if (self.is_sorted && self.names.count) {
        qsort(self.names.items, self.names.count, sizeof *self.names.items, by_unversioned_name);
        dw.dwfl_getmodules(symbols->session, search_imports, &self, 0);
    }
    free(self.names.items);
    return self.is_sorted;
}

/* Where a demangled name's own parameter list starts, or its length if it has none. */
static size_t before_parameters(const char *function) {
    const char *at = strrchr(function, ')');
    for (int depth = 0; at && at >= function; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return (size_t)(at - function);
    }
    return strlen(function);
}

static bool ends_with_name(const char *function, size_t size, const char *name) {
    size_t length = strlen(name);
    if (length == 0 || length > size || memcmp(function + size - length, name, length) != 0)
        return false;
    return length == size || strchr(": ", function[size - length - 1]);
}

bool ct_function_is(const char *function, const char *name) {
    if (!function)
        return false;
    size_t length = strlen(name);
    if (strncmp(function, name, length) == 0 &&
        (!function[length] || is_clone_suffix(function + length)))
        return true;
    size_t size = before_parameters(function);
    const char *arguments = size && function[size - 1] == '>' ? strchr(function, '<') : NULL;
    return ends_with_name(function, size, name) ||
           (arguments && ends_with_name(function, (size_t)(arguments - function), name));
}
