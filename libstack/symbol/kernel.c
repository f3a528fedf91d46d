#include "symbol/kernel.h"

#include <sys/utsname.h>

#include "base/input.h"
#include "base/sort.h"

enum { LONGEST_NOTES = 4096, PAGE = 4096 };

static struct build_id running_build_id(void) {
    struct diag quiet = {0};
    struct input notes;
    struct build_id id = {0};
    if (input_open(&notes, "/sys/kernel/notes", &quiet))
        id = build_id_in_notes(input_peek(&notes, LONGEST_NOTES));
    input_close(&notes);
    return id;
}

bool kernel_is_foreign(const struct kernel_identity *identity) {
    struct build_id running = running_build_id();
    if (identity->build_id.size && running.size)
        return !build_id_equal(&identity->build_id, &running);
    struct utsname own;
    if (!identity->release || uname(&own) != 0)
        return false;
    return strcmp(own.release, identity->release) != 0;
}

static enum binding binding_of(char type) {
    if (type == 'W')
        return BIND_WEAK;
    if (type == 'T')
        return BIND_GLOBAL;
    return BIND_LOCAL;
}

// Copies "NAME" or "NAME\t[MODULE]" as two strings in a row, of which the second may be empty.
static const char *keep_name(struct arena *names, struct str text, size_t name_length) {
    char *copy = arena_alloc(names, text.len + 2);
    if (!copy)
        return NULL;
    memcpy(copy, text.ptr, text.len);
    copy[name_length] = '\0';
    copy[text.len] = '\0';
    copy[text.len + 1] = '\0';
    return copy;
}

// Returns the "[MODULE]" that keep_name put after a symbol's name, or nothing.
static struct str module_of(const struct symbol *symbol) {
    return str_trim(str_of(symbol->name + strlen(symbol->name) + 1));
}

// A line is "ffffffff81000000 T _text", and for a module has "\t[ext4]" after that.
static bool add_line(struct kernel *kernel, const struct kernel_identity *identity,
                     struct str line) {
    str_take(&line, is_blank);
    uint64_t address = str_take_hex(&line);
    if (!address || !is_blank(str_at(line, 0)))
        return true;
    char type = str_at(str_word(&line), 0);
    line = str_trim(line);
    struct str name = line;
    if (str_last(line) == ']') {
        struct str words = line;
        name = str_word(&words);
    }
    if (identity->anchor_address && str_is(name, identity->anchor))
        kernel->shift = address - identity->anchor_address;
    bool is_code = is_one_of(type, "TtWw");
    if (!is_code || str_starts(name, "$"))
        return true;
    struct symbol symbol = {.start = address, .end = address, .binding = binding_of(type)};
    symbol.name = keep_name(&kernel->symtab.names, line, name.len);
    if (!symbol.name)
        return false;
    return vec_push(&kernel->symtab.symbols, symbol);
}

static bool add_lines(struct kernel *kernel, const struct kernel_identity *identity,
                      struct input *in) {
    struct str line;
    while (input_line(in, &line) == READ_DATA)
        if (!add_line(kernel, identity, line))
            return false;
    if (in->failed)
        return false;
    return symtab_finish(&kernel->symtab);
}

static bool read_kallsyms(struct kernel *kernel, const struct kernel_identity *identity,
                          const char *path, struct diag *diag) {
    struct input in;
    bool ok = input_open(&in, path, diag) && add_lines(kernel, identity, &in);
    input_close(&in);
    return ok;
}

// Reads a file that need not be there. Fails only if memory runs out.
static bool try_kallsyms(struct kernel *kernel, const struct kernel_identity *identity,
                         const char *path) {
    struct diag quiet = {0};
    if (read_kallsyms(kernel, identity, path, &quiet))
        return true;
    return quiet.failed;
}

static bool read_given_kallsyms(struct kernel *kernel, const struct kernel_identity *identity,
                                const char *path, struct diag *diag) {
    if (!read_kallsyms(kernel, identity, path, diag))
        return false;
    if (!kernel->symtab.symbols.len)
        return diag_fail(diag, "%s: no symbols with addresses; copy /proc/kallsyms as root", path);
    return true;
}

// perf's cache has the table as it was, so that is better than the running kernel's.
static bool find_kallsyms(struct kernel *kernel, const struct kernel_identity *identity,
                          bool is_foreign) {
    if (identity->build_id.size) {
        struct buf cached = {0};
        locate_in_cache(&cached, &identity->build_id, "kallsyms");
        bool ok = try_kallsyms(kernel, identity, buf_cstr(&cached));
        buf_free(&cached);
        if (!ok)
            return false;
    }
    if (kernel->symtab.symbols.len || is_foreign)
        return true;
    return try_kallsyms(kernel, identity, "/proc/kallsyms");
}

bool kernel_load(struct kernel *kernel, const struct kernel_identity *identity,
                 const struct search_options *search, struct diag *diag) {
    bool is_foreign = kernel_is_foreign(identity);
    kernel->modules = identity->modules;
    bool ok;
    if (search->kallsyms)
        ok = read_given_kallsyms(kernel, identity, search->kallsyms, diag);
    else
        ok = find_kallsyms(kernel, identity, is_foreign);

    if (kernel->symtab.symbols.len)
        kernel->status = KERNEL_READ;
    else if (is_foreign)
        kernel->status = KERNEL_OTHER;
    else
        kernel->status = KERNEL_HIDDEN;
    return ok;
}

// /lib/modules/snd-pcm.ko.xz and [snd_pcm] are one module.
static bool is_module(struct str path, struct str bracketed) {
    struct str name = bracketed;
    if (!str_eat(&name, "[") || !str_chop(&name, "]"))
        return false;
    struct str file = str_basename(path);
    str_eat(&file, "[");
    if (!is_one_of(str_at(file, name.len), ".]"))
        return false;
    for (size_t i = 0; i < name.len; i++) {
        char c = file.ptr[i];
        if (c == '-')
            c = '_';
        if (c != name.ptr[i])
            return false;
    }
    return true;
}

// Tells whether the table has a module's first symbol in the page where the module began.
static bool begins_at(const struct symtab *table, struct str module, uint64_t start) {
    size_t first = vec_count_at_most(&table->symbols, start - 1);
    if (first == table->symbols.len)
        return false;
    const struct symbol *symbol = &table->symbols.at[first];
    if (first > 0 && is_module(module, module_of(symbol - 1)))
        return false;
    return symbol->start - start < PAGE && is_module(module, module_of(symbol));
}

// A module that has moved was loaded anew, and may have been rebuilt. Its symbols are of no use.
static bool is_in_place(const struct kernel *kernel, struct str module) {
    if (kernel->shift)
        return false;
    for (const struct recorded_module *known = kernel->modules; known; known = known->next)
        if (str_is(module, known->path))
            return begins_at(&kernel->symtab, module, known->start);
    return true;
}

static const struct symbol *find_in_module(struct kernel *kernel, uint64_t address,
                                           struct str module) {
    if (!is_in_place(kernel, module)) {
        // Threads come here in any order, and the warning must not depend on it.
        if (!kernel->lost_module || strcmp(module.ptr, kernel->lost_module) < 0)
            kernel->lost_module = module.ptr;
        return NULL;
    }
    const struct symbol *symbol = symtab_find(&kernel->symtab, address);
    if (!symbol || !is_module(module, module_of(symbol)))
        return NULL;
    return symbol;
}

// kallsyms has no sizes, so the last symbol of the kernel or of a module would cover all the memory
// up to the next module. As in perf, it ends with the page after its own.
static bool is_past_end(struct kernel *kernel, const struct symbol *symbol, uint64_t address) {
    if (address / PAGE - symbol->start / PAGE < 2)
        return false;
    const struct symbol *next = symtab_find(&kernel->symtab, symbol->end);
    return !next || !str_eq(module_of(symbol), module_of(next));
}

const struct symbol *kernel_find(struct kernel *kernel, uint64_t address, struct str module) {
    if (module.len)
        return find_in_module(kernel, address, module);
    address += kernel->shift;
    const struct symbol *symbol = symtab_find(&kernel->symtab, address);
    if (!symbol || is_past_end(kernel, symbol, address))
        return NULL;
    // Modules move by themselves, so after another boot nothing says where their symbols were.
    if (kernel->shift && module_of(symbol).len)
        return NULL;
    return symbol;
}

void kernel_report(const struct kernel *kernel, const char *input_name, struct diag *diag) {
    if (kernel->status == KERNEL_READ && kernel->lost_module)
        diag_warn(diag,
                  "%s: no names for kernel modules that are no longer where they were recorded, "
                  "such as %s; give a copy of /proc/kallsyms from that time with --kallsyms",
                  input_name, kernel->lost_module);
    if (kernel->status == KERNEL_OTHER)
        diag_warn(diag,
                  "%s: no names for kernel frames: the recording is from another kernel; give its "
                  "/proc/kallsyms with --kallsyms",
                  input_name);
    if (kernel->status == KERNEL_HIDDEN)
        diag_warn(diag,
                  "%s: no names for kernel frames: kernel.kptr_restrict hides them; run as root, "
                  "or give a copy with --kallsyms",
                  input_name);
}
