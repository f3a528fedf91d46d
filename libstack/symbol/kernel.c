#include "symbol/kernel.h"

#include <sys/utsname.h>

#include "base/input.h"

bool kernel_is_foreign(const struct kernel_identity *identity) {
    struct diag quiet = {0};
    struct input notes;
    struct build_id running = {0};
    if (input_open(&notes, "/sys/kernel/notes", &quiet))
        running = build_id_in_notes(input_peek(&notes, 4096));
    input_close(&notes);
    if (identity->build_id.size && running.size)
        return !build_id_equal(&identity->build_id, &running);
    struct utsname own;
    return identity->release && !uname(&own) && strcmp(own.release, identity->release) != 0;
}

// "ffffffff81000000 T _text", and for a module "\t[ext4]" after that.
static bool add_line(struct kernel *kernel, const struct kernel_identity *identity,
                     struct str line) {
    str_take(&line, is_blank);
    uint64_t address = str_take_hex(&line);
    if (!address || !is_blank(str_at(line, 0)))
        return true;
    char type = str_at(str_word(&line), 0);
    line = str_trim(line);
    struct str name = str_last(line) == ']' ? str_word(&(struct str){line.ptr, line.len}) : line;
    if (identity->anchor_address && str_is(name, identity->anchor))
        kernel->shift = address - identity->anchor_address;
    if (!is_one_of(type, "TtWw") || str_starts(name, "$"))
        return true;
    char *copy = arena_alloc(&kernel->symtab.names, line.len + 2);
    if (!copy)
        return false;
    memcpy(copy, line.ptr, line.len);
    copy[name.len] = copy[line.len] = copy[line.len + 1] = '\0';
    enum binding binding = type == 'W' ? BIND_WEAK : type == 'T' ? BIND_GLOBAL : BIND_LOCAL;
    return vec_push(
        &kernel->symtab.symbols,
        (struct symbol){.start = address, .end = address, .name = copy, .binding = binding});
}

static bool read_kallsyms(struct kernel *kernel, const struct kernel_identity *identity,
                          const char *path, struct diag *diag) {
    struct input in;
    bool ok = input_open(&in, path, diag);
    for (struct str line; ok && input_line(&in, &line);)
        ok = add_line(kernel, identity, line);
    ok = ok && !in.failed && symtab_finish(&kernel->symtab);
    input_close(&in);
    return ok;
}

bool kernel_load(struct kernel *kernel, const struct kernel_identity *identity,
                 const struct search_options *search, struct diag *diag) {
    struct diag quiet = {0};
    struct buf cached = {0};
    locate_in_cache(&cached, &identity->build_id, "kallsyms");
    bool ok = true, foreign = kernel_is_foreign(identity);
    if (search->kallsyms) {
        ok = read_kallsyms(kernel, identity, search->kallsyms, diag) &&
             (kernel->symtab.symbols.len ||
              diag_fail(diag, "%s: no symbols with addresses; copy /proc/kallsyms as root",
                        search->kallsyms));
    } else if (identity->build_id.size) {
        ok = read_kallsyms(kernel, identity, buf_cstr(&cached), &quiet) || quiet.failed;
    }
    if (ok && !kernel->symtab.symbols.len && !foreign)
        ok = read_kallsyms(kernel, identity, "/proc/kallsyms", &quiet) || quiet.failed;
    kernel->status = kernel->symtab.symbols.len ? KERNEL_READ
                     : foreign                  ? KERNEL_OTHER
                                                : KERNEL_HIDDEN;
    buf_free(&cached);
    return ok;
}

// /lib/modules/snd-pcm.ko.xz and [snd_pcm] are one module.
static bool is_module(struct str path, struct str bracketed) {
    path = str_basename(path);
    str_eat(&path, "[");
    if (!str_eat(&bracketed, "[") || !str_chop(&bracketed, "]") ||
        !is_one_of(str_at(path, bracketed.len), ".]"))
        return false;
    for (size_t i = 0; i < bracketed.len; i++)
        if ((path.ptr[i] == '-' ? '_' : path.ptr[i]) != bracketed.ptr[i])
            return false;
    return true;
}

const struct symbol *kernel_find(struct kernel *kernel, uint64_t address, struct str module) {
    // Modules move by themselves, so after another boot nothing says where their symbols were.
    const struct symbol *symbol =
        module.len && kernel->shift ? NULL : symtab_find(&kernel->symtab, address + kernel->shift);
    if (!symbol)
        return NULL;
    struct str home = str_trim(str_of(symbol->name + strlen(symbol->name) + 1));
    return (module.len ? is_module(module, home) : !home.len || !kernel->shift) ? symbol : NULL;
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
