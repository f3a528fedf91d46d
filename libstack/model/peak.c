#include "model/peak.h"

bool peak_change(struct peak *peak, size_t holder, weight_t change) {
    if (!vec_extend(&peak->holdings, holder + 1))
        return false;
    struct holding *holding = &peak->holdings.at[holder];
    holding->at_peak = peak_held_at_peak(peak, holder);
    holding->peak_number = peak->peak_number;
    weight_add(&holding->now, change);
    weight_add(&peak->total, change);
    if (peak->total > peak->highest) {
        peak->highest = peak->total;
        peak->peak_number++;
    }
    return true;
}

weight_t peak_held_now(const struct peak *peak, size_t holder) {
    if (holder >= peak->holdings.len)
        return 0;
    return peak->holdings.at[holder].now;
}

weight_t peak_held_at_peak(const struct peak *peak, size_t holder) {
    if (holder >= peak->holdings.len)
        return 0;
    const struct holding *holding = &peak->holdings.at[holder];
    bool has_changed_since = holding->peak_number == peak->peak_number;
    return has_changed_since ? holding->at_peak : holding->now;
}

void peak_free(struct peak *peak) {
    vec_free(&peak->holdings);
}
