#include "record/chatter.h"

#include <unistd.h>

#include "record/child.h"

static bool is_chatter(struct str line) {
    return str_starts(line, "[ perf record: Woken up ") ||
           str_starts(line, "[ perf record: Captured and wrote ") ||
           str_is(line, "Events enabled\n") || str_is(line, "Events disabled\n");
}

void chatter_filter(FILE *messages) {
    char *line = NULL;
    size_t size = 0;
    rewind(messages);
    while (getline(&line, &size, messages) > 0)
        if (!is_chatter(str_of(line)))
            fputs(line, stderr);
    free(line);
}

void chatter_explain_failure(const struct recipe *recipe, struct diag *diag) {
    FILE *messages = tmpfile();
    if (!messages)
        return;
    struct request request = *recipe->request;
    request.command = (struct words){0};
    words_add(&request.command, "true");
    struct recipe trial = *recipe;
    trial.request = &request;
    struct words command = {0};
    recipe_perf(&trial, &(struct words){0}, &command);

    struct child perf;
    struct child_streams streams = {STDIN_FILENO, fileno(messages), fileno(messages)};
    if (child_start(&perf, &command, streams, diag))
        while (perf.pid)
            child_wait(&perf, -1, NEVER);
    chatter_filter(messages);
    fclose(messages);
    words_free(&command);
    words_free(&request.command);
}
