#include "reshape/reverse.h"

bool reverse_stack(void *context, id_vec *frames, bool *keep) {
    (void)context;
    ids_reverse(frames->at, frames->len);
    *keep = true;
    return true;
}

static bool reverse_row(void *context, const struct row *row, id_vec *frames, bool *keep) {
    (void)row;
    return reverse_stack(context, frames, keep);
}

bool profile_reverse(struct profile *profile) {
    return profile_restack(profile, reverse_row, NULL);
}
