#include "reshape/reverse.h"

static bool reverse_frames(void *context, const struct row *row, id_vec *frames, bool *keep) {
    (void)context, (void)row;
    ids_reverse(frames->at, frames->len);
    return *keep = true;
}

bool profile_reverse(struct profile *profile) {
    return profile_restack(profile, reverse_frames, NULL);
}
