// usage: disassemble [--intel] OBJECT [BUILD_ID]
// Decodes every routine of a binary or a jitdump, found by trying each offset in the file. Prints a
// row for each instruction: function, address, text, kind, slot, target, opcode and sources. If
// there are none, it prints why and fails.
#include <stdio.h>
#include <sys/stat.h>

#include "annotate/code.h"
#include "base/memory.h"

void memory_note_exhausted(void) {
    abort();
}

void memory_note_spoiled(void) {
    abort();
}

bool memory_was_exhausted(void) {
    return false;
}

static void print(const struct routine *routine, const struct instruction *instruction) {
    static const char *const kinds[] = {"", "load", "store"};
    printf("%.*s\t%" PRIx64 "\t%.*s\t%s\t%.*s\t%.*s\t%.*s\t", STR_ARG(routine->name),
           instruction->address, STR_ARG(instruction->text), kinds[instruction->access],
           STR_ARG(instruction->slot), STR_ARG(instruction->target_name),
           STR_ARG(instruction->opcode));
    for (size_t i = 0; i < instruction->source_count; i++) {
        const struct source_frame *source = &instruction->sources[i];
        printf("%s%.*s:%" PRIu64, i ? " " : "", STR_ARG(source->file), source->line);
    }
    putchar('\n');
}

static void warn(const char *message) {
    fprintf(stderr, "%s\n", message);
}

// Returns NULL, or why no routine was found.
static const char *print_all(struct code_library *library, struct frame frame, uint64_t size) {
    instruction_vec instructions = {0};
    struct code_position position = {0};
    bool has_found = false;
    while (frame.offset < size) {
        if (!code_library_find(library, &frame, &position))
            abort();
        if (!position.routine) {
            frame.offset++;
            continue;
        }
        has_found = true;
        if (!routine_decode(library, position.routine, getenv("SOURCES"), &instructions))
            abort();
        vec_each (instruction, &instructions)
            print(position.routine, instruction);
        frame.offset += position.routine->end - position.address;
    }
    vec_free(&instructions);
    return has_found ? NULL : position.why_missing;
}

int main(int count, char **arguments) {
    enum asm_syntax syntax = SYNTAX_ATT;
    if (count > 2 && strcmp(arguments[1], "--intel") == 0) {
        syntax = SYNTAX_INTEL;
        arguments++;
    }
    struct frame frame = {.function = STR("any"),
                          .object = str_of(arguments[1]),
                          .build_id = str_of(arguments[2]),
                          .flags = FRAME_HAS_OFFSET};
    struct stat status = {0};
    stat(arguments[1], &status);

    struct diag diag = {.warn = warn};
    struct code_library *library =
        code_library_new(&(struct search_options){0}, NULL, syntax, &diag);
    const char *why = print_all(library, frame, (uint64_t)status.st_size + 1);
    code_library_free(library);
    if (why)
        warn(why);
    return why != NULL;
}
