#include "symbol/kernel.h"

#include <sys/utsname.h>

#include "base/input.h"

enum { LONGEST_NOTES = 4096 };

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

const struct symbol *kernel_find(struct kernel *kernel, uint64_t address, struct str module) {
    // Modules move by themselves, so after another boot nothing says where their symbols were.
    bool has_rebooted = kernel->shift != 0;
    if (module.len && has_rebooted)
        return NULL;
    const struct symbol *symbol = symtab_find(&kernel->symtab, address + kernel->shift);
    if (!symbol)
        return NULL;
    struct str home = module_of(symbol);
    if (home.len && has_rebooted)
        return NULL;
    if (module.len && !is_module(module, home))
        return NULL;
    return symbol;
}

void kernel_report(const struct kernel *kernel, const char *input_name, struct diag *diag) {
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
