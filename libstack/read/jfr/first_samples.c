#include "read/jfr/first_samples.h"

enum {
    FAR_HEAVIER = 4,     // so many times the heaviest of the later samples
    NOTABLE_PERCENT = 10 // of all weight
};

struct first_sample {
    bool is_set;
    int64_t time;
    int64_t weight;
};

bool first_samples_note(struct first_samples *samples, int64_t tid, int64_t time, int64_t weight) {
    struct first_sample *first = map_ensure(&samples->by_thread, STR_OBJECT(tid), sizeof *first);
    if (!first)
        return false;
    samples->total += (double)weight;
    if (first->is_set && first->time <= time) {
        samples->heaviest = MAX(samples->heaviest, weight);
        return true;
    }
    samples->heaviest = MAX(samples->heaviest, first->weight);
    *first = (struct first_sample){true, time, weight};
    return true;
}

void first_samples_report(const struct first_samples *samples, const struct input *in) {
    if (!samples->heaviest)
        return;
    double suspect = 0;
    const struct first_sample *first = map_next(&samples->by_thread, NULL);
    for (; first; first = map_next(&samples->by_thread, first))
        if (first->weight / FAR_HEAVIER > samples->heaviest)
            suspect += (double)first->weight;
    double percent = 100 * suspect / samples->total;
    if (percent < NOTABLE_PERCENT)
        return;
    diag_warn(in->diag,
              "%s: %.0f%% of the bytes are on the first sample of a thread, to which the JVM adds "
              "all that the thread allocated before the recording; skip those with --time +1,",
              in->name, percent);
}

void first_samples_free(struct first_samples *samples) {
    map_free(&samples->by_thread);
}
