// Routines in ELF files.
#include <sys/stat.h>

#include "annotate/code_state.h"
#include "collect/native.h"
#include "symbol/unwind.h"

#define MISSING_BINARY "the binary is missing; point --symfs at a copy"
#define REBUILT_BINARY                                                                             \
    "the binary was rebuilt since the recording; record again, or point --symfs at the old build"

const char *binary_why_unread(const struct code_library *library, struct str path) {
    if (!library->borrowed)
        return NULL;
    for (size_t i = 0; i < library->borrowed->all.len; i++) {
        const struct binary *binary = library->borrowed->all.at[i];
        if (binary->located != LOCATED && str_is(path, binary->identity.path))
            return binary->located == LOCATE_REBUILT ? REBUILT_BINARY : MISSING_BINARY;
    }
    return NULL;
}

// Notes what kind of file has been found. Returns why its code cannot be had, or NULL.
static const char *examine(struct code_binary *held) {
    const struct binary *binary = held->binary;
    if (binary->located == LOCATE_REBUILT)
        return REBUILT_BINARY;
    GElf_Ehdr header;
    if (!binary->file.elf || !gelf_getehdr(binary->file.elf, &header))
        return MISSING_BINARY;
    if (header.e_type == ET_REL)
        return "the file is not linked, so its code is not what ran";
    if (!sweep_knows_machine(header.e_machine))
        return UNKNOWN_PROCESSOR;
    held->machine = header.e_machine;
    struct stat status;
    if (fstat(binary->file.fd, &status) == 0)
        held->built = status.st_mtime;
    return NULL;
}

// Returns the borrowed binary that was found for this path and has this build-id, or NULL.
static struct binary *find_borrowed(const struct code_library *library, struct str path,
                                    const struct build_id *id) {
    if (!library->borrowed || !id->size)
        return NULL;
    for (size_t i = 0; i < library->borrowed->all.len; i++) {
        struct binary *binary = library->borrowed->all.at[i];
        if (!binary->file.elf || !str_is(path, binary->identity.path))
            continue;
        if (build_id_equal(&binary->file.build_id, id))
            return binary;
    }
    return NULL;
}

static struct code_binary *open_binary(struct code_library *library, struct str path,
                                       struct build_id id) {
    struct binary *binary =
        binary_set_add(&library->set, path, (struct binary_identity){.build_id = id});
    if (!binary)
        return NULL;
    uintptr_t key = (uintptr_t)binary;
    struct code_binary *held = map_ensure(&library->binaries, STR_OBJECT(key), sizeof *held);
    if (!held || held->binary)
        return held;
    struct binary *borrowed = find_borrowed(library, path, &id);
    if (borrowed)
        binary = borrowed;
    held->binary = binary;
    if (!binary_open(binary))
        return NULL;
    held->why_missing = examine(held);
    if (held->why_missing)
        return held;
    unwind_open(binary);
    if (!binary_load_symbols(binary))
        return NULL;
    return held;
}

// Returns the named symbol at an address, or NULL.
static const struct symbol *find_symbol(struct binary *binary, uint64_t address) {
    const struct symbol *symbol = symtab_find(&binary->plt, address);
    if (!symbol)
        symbol = symtab_find(&binary->symtab, address);
    if (!symbol || !symbol->name[0])
        return NULL;
    return symbol;
}

// Sets `function` to the symbol at an address, or else to the CFI's range, without a name. It stays
// empty if there is neither.
static bool find_function(struct code_binary *held, uint64_t address, struct symbol *function) {
    const struct symbol *symbol = find_symbol(held->binary, address);
    if (symbol) {
        *function = *symbol;
        return true;
    }
    if (!held->has_ranges && !cfi_list_functions(held->binary->file.elf, &held->ranges))
        return false;
    held->has_ranges = true;
    size_t after = vec_count_at_most(&held->ranges, address);
    if (after) {
        const struct keyed *range = &held->ranges.at[after - 1];
        *function = (struct symbol){.start = range->key, .end = range->value};
    }
    return true;
}

// Returns as many of a function's bytes as the file holds.
static struct str find_bytes(const struct binary *binary, const struct symbol *function) {
    struct str file = {0};
    file.ptr = elf_rawfile(binary->file.elf, &file.len);
    vec_each (segment, &binary->segments) {
        struct str bytes = str_upto(str_from(file, segment->p_offset), segment->p_filesz);
        uint64_t within = function->start - segment->p_vaddr;
        if (within < bytes.len)
            return str_upto(str_from(bytes, within), function->end - function->start);
    }
    return STR("");
}

static Dwarf_CFI *find_cfi(struct binary *binary, uint64_t address) {
    struct cfi_frame_base any;
    if (cfi_find_frame_base(binary->cfi.eh_frame, 0, address, &any))
        return binary->cfi.eh_frame;
    Dwarf *dwarf = binary_dwarf(binary);
    return dwarf ? dwarf_getcfi(dwarf) : NULL;
}

static bool name_routine(struct code_library *library, const struct symbol *function,
                         struct routine *routine) {
    if (function->name) {
        routine->name = str_of(function->name);
        return library_tidy(library, &routine->name);
    }
    struct buf name = {0};
    buf_printf(&name, "%.*s+0x%" PRIx64, STR_ARG(str_basename(routine->object)), routine->start);
    bool ok = library_keep(library, &name, &routine->name);
    buf_free(&name);
    return ok;
}

static struct known_routine *ensure_routine(struct code_library *library, struct code_binary *held,
                                            const struct symbol *function) {
    struct known_routine *known =
        map_ensure(&held->routines, STR_OBJECT(function->start), sizeof *known);
    if (!known || known->binary)
        return known;
    struct binary *binary = held->binary;
    struct str path = str_of(binary->identity.path);
    known->binary = held;
    known->code = (struct machine_code){.bytes = find_bytes(binary, function),
                                        .address = function->start,
                                        .machine = held->machine,
                                        .cfi = find_cfi(binary, function->start)};
    known->routine = (struct routine){.object = path,
                                      .start = function->start,
                                      .end = function->start + known->code.bytes.len,
                                      .is_jit = native_is_jit(path),
                                      .built = held->built};
    // On AArch64, gcc's CFI stays with the stack pointer even where there is a frame pointer.
    if (known->routine.is_jit || held->machine == EM_AARCH64)
        known->code.sign = FRAME_POINTER_BY_PROLOGUE;
    if (!name_routine(library, function, &known->routine))
        return NULL;
    return known;
}

static bool missing(struct code_position *position, const char *why) {
    position->why_missing = why;
    return true;
}

bool binary_find_code(struct code_library *library, const struct frame *frame,
                      struct code_position *position) {
    struct build_id id = build_id_parse(frame->build_id);
    bool is_whole = id.size == LONGEST_BUILD_ID || 2 * id.size == frame->build_id.len;
    if (!is_whole)
        return missing(position, "the build-id is not hexadecimal, so no binary matches it");
    struct code_binary *held = open_binary(library, frame->object, id);
    if (!held)
        return false;
    if (held->why_missing)
        return missing(position, held->why_missing);

    uint64_t address;
    if (!binary_address(held->binary, frame->offset, &address))
        return missing(position, "the binary has no code at that offset");
    struct symbol function = {0};
    if (!find_function(held, address, &function))
        return false;
    if (address >= function.end)
        return missing(position, "neither a symbol nor CFI tells where the function starts; "
                                 "install the binary's debug file");
    struct known_routine *known = ensure_routine(library, held, &function);
    if (!known)
        return false;
    if (address >= known->routine.end)
        return missing(position, "the binary is cut short; point --symfs at a whole copy");
    *position = (struct code_position){.routine = &known->routine, .address = address};
    return true;
}

bool binary_find_callee(struct code_binary *held, const struct decoded *decoded,
                        struct callee *callee) {
    uint64_t target = decoded->instruction.target;
    if (decoded->pointer) {
        if (!held->has_got && !got_read(&held->got, held->binary->file.elf))
            return false;
        held->has_got = true;
        struct got_entry entry = got_find(&held->got, decoded->pointer);
        callee->symbol = str_of(entry.name);
        target = entry.target;
    }
    if (callee->symbol.len || !target)
        return true;
    const struct symbol *symbol = find_symbol(held->binary, target);
    if (symbol)
        *callee = (struct callee){str_of(symbol->name), target - symbol->start};
    return true;
}

void code_binary_free(struct code_binary *held) {
    map_free(&held->routines);
    vec_free(&held->ranges);
    got_free(&held->got);
}
