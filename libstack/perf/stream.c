#include "perf/stream.h"

#include "perf/sample.h"

enum { UNPACK_STEP = 256 << 10 };

static bool fail(struct stream *s) {
    s->failed = s->ended = true;
    return false;
}

// Nothing says where the next record starts, so the rest is lost.
static bool stop_at_damage(struct stream *s, const char *fault) {
    s->ended = true;
    return !s->in->failed && damage_note(s->damage, s->data.offset, fault) ? false : fail(s);
}

// The size of the whole record that starts the bytes, as far as they tell; 0 if that is nonsense.
static size_t record_size(struct str bytes) {
    struct record_header header;
    if (bytes.len < sizeof header)
        return sizeof header;
    memcpy(&header, bytes.ptr, sizeof header);
    return header.size < sizeof header ? 0 : header.size;
}

static void cut_record(struct str bytes, uint64_t place, struct perf_record *record) {
    struct record_header header;
    memcpy(&header, bytes.ptr, sizeof header);
    *record = (struct perf_record){header.type, header.misc,
                                   str_from(str_upto(bytes, header.size), sizeof header), place, 0};
}

static bool take_bytes(struct stream *s, size_t size, struct str *bytes) {
    *bytes = str_upto(input_peek(s->in, size), size);
    if (bytes->len < size || size > s->data.size)
        return stop_at_damage(s, "the last record is cut short");
    input_consume(s->in, size);
    s->data = (struct data_section){s->data.offset + size, s->data.size - size};
    return true;
}

static bool read_plain(struct stream *s, struct perf_record *record) {
    struct str bytes = s->data.size ? input_peek(s->in, sizeof(struct record_header)) : STR("");
    if (s->in->failed)
        return fail(s);
    s->ended = !bytes.len;
    if (s->ended)
        return s->unpacked_at < s->unpacked.len &&
               stop_at_damage(s, "the last compressed record is cut short");
    uint64_t place = s->data.offset;
    if (str_starts(bytes, PERF_MAGIC) || str_starts(bytes, PERF_MAGIC_SWAPPED)) {
        header_refuse_joined(s->in, place);
        return fail(s);
    }
    size_t size = record_size(bytes);
    if (!size)
        return stop_at_damage(s, "a record's size is impossible, so the rest of the file is lost");
    if (!take_bytes(s, size, &bytes))
        return false;
    cut_record(bytes, place, record);
    return true;
}

// All compressed records form one zstd stream, and a record inside may span two of them.
static bool unpack_more(struct stream *s) {
    struct str kept = str_from(buf_str(&s->unpacked), s->unpacked_at);
    if (kept.len)
        memmove(s->unpacked.ptr, kept.ptr, kept.len);
    s->unpacked.len = kept.len;
    s->unpacked_at = 0;
    if (!buf_reserve(&s->unpacked, UNPACK_STEP) || (!s->zstd && !(s->zstd = ZSTD_createDStream())))
        return fail(s);
    ZSTD_inBuffer from = {s->packed.ptr, s->packed.len, s->packed_at};
    ZSTD_outBuffer to = {s->unpacked.ptr + kept.len, UNPACK_STEP, 0};
    if (ZSTD_isError(ZSTD_decompressStream(s->zstd, &to, &from)))
        return stop_at_damage(
            s, "the compressed records are damaged, so the rest of the file is lost");
    s->packed_at = from.pos;
    s->unpacked.len += to.pos;
    s->unpacking = from.pos < from.size || to.pos == to.size;
    return true;
}

static bool read_any(struct stream *s, struct perf_record *record) {
    for (;;) {
        struct str bytes = str_from(buf_str(&s->unpacked), s->unpacked_at);
        size_t size = record_size(bytes);
        if (!size)
            return stop_at_damage(
                s, "a compressed record's size is impossible, so the rest of the file is lost");
        if (size <= bytes.len) {
            cut_record(bytes, s->data.offset, record);
            s->unpacked_at += size;
            return true;
        }
        if (!s->unpacking)
            return read_plain(s, record);
        if (!unpack_more(s))
            return false;
    }
}

static bool accept_own_record(struct stream *s, const struct perf_record *record) {
    struct cursor c = cursor_over(record->body);
    struct str bytes;
    switch (record->type) {
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2:
        if (s->unpacking)
            return stop_at_damage(s, "a compressed record lies inside another");
        s->packed_at = 0;
        s->unpacking =
            buf_set(&s->packed,
                    record->type == RECORD_COMPRESSED ? c.rest : cursor_bytes(&c, cursor_u64(&c)))
                .len > 0;
        return !s->packed.failed || fail(s);
    case RECORD_TRACING_DATA: // its payload follows it
        return take_bytes(s, cursor_u32(&c), &bytes) &&
               (header_add_feature(s->header, FEATURE_TRACING_DATA, bytes) || fail(s));
    default:
        return header_add_record(s->header, record) || fail(s);
    }
}

static bool hold(struct stream *s, const struct perf_record *record) {
    struct buf *round = &s->rounds[s->round];
    struct keyed entry = {record->time, round->len << 1 | s->round};
    buf_add(round, STR_OBJECT(*record));
    buf_add(round, record->body);
    s->newest = MAX(s->newest, record->time);
    return (!round->failed && vec_push(&s->held, entry)) || fail(s);
}

static void end_round(struct stream *s) {
    if (!sort_keyed(&s->held))
        fail(s);
    s->released = s->ended ? s->held.len : vec_count_at_most(&s->held, s->previous_newest);
    s->previous_newest = s->newest;
    s->round ^= 1;
}

// Once the released records have been handed on, nothing is left in the round before last.
static void forget_released(struct stream *s) {
    if (s->released)
        memmove(s->held.at, s->held.at + s->released,
                (s->held.len - s->released) * sizeof *s->held.at);
    s->held.len -= s->released;
    s->next = s->released = s->rounds[s->round].len = 0;
}

// Reads until a round ends. True for a record without a time, which need not wait.
static bool read_round(struct stream *s, struct perf_record *record) {
    while (s->rounds[s->round].len < s->most_held && read_any(s, record) &&
           record->type != RECORD_FINISHED_ROUND) {
        bool is_own = record->type >= RECORD_ATTR;
        if (is_own && record->type != RECORD_TIME_CONV) {
            if (!accept_own_record(s, record))
                break;
            continue;
        }
        record->time = is_own ? 0 : record_time(s->header, record);
        if (!record->time || record->time == UINT64_MAX)
            return true;
        if (!hold(s, record))
            break;
    }
    end_round(s);
    if (!s->released)
        forget_released(s);
    return false;
}

bool stream_next(struct stream *s, struct perf_record *record) {
    while (s->next == s->released) {
        if (s->released)
            forget_released(s);
        if (s->ended)
            return false;
        if (read_round(s, record))
            return true;
    }
    uint64_t place = s->held.at[s->next++].value;
    const char *bytes = s->rounds[place & 1].ptr + (place >> 1);
    memcpy(record, bytes, sizeof *record);
    record->body.ptr = bytes + sizeof *record;
    return !s->failed;
}

void stream_free(struct stream *s) {
    ZSTD_freeDStream(s->zstd);
    buf_free(&s->packed);
    buf_free(&s->unpacked);
    buf_free(&s->rounds[0]);
    buf_free(&s->rounds[1]);
    vec_free(&s->held);
}
