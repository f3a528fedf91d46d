#include "perf/stream.h"

#include <assert.h>

#include "perf/sample.h"

enum { UNPACK_STEP = 256 << 10 };

// A held record lies in one of the two rounds' buffers, or in the mapped file.
enum { HELD_IN_FILE = 2, HOLDING_PLACES };

void stream_init(struct stream *s, struct input *in, struct perf_header *header,
                 struct damage *damage, size_t most_held) {
    *s = (struct stream){
        .in = in,
        .header = header,
        .damage = damage,
        .data = {.offset = 0, .size = UINT64_MAX},
        .most_held = most_held,
    };
}

// The steps below return false when the stream can go no further. It has then ended, and `failed`
// says whether that is a failure.
static bool fail(struct stream *s) {
    s->failed = true;
    s->ended = true;
    return false;
}

// Nothing says where the next record starts, so the rest is lost.
static bool stop_at_damage(struct stream *s, const char *fault) {
    if (s->in->failed)
        return fail(s);
    if (!damage_note(s->damage, s->data.offset, fault))
        return fail(s);
    s->ended = true;
    return false;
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
    *record = (struct perf_record){
        .type = header.type,
        .misc = header.misc,
        .body = str_from(str_upto(bytes, header.size), sizeof header),
        .place = place,
    };
}

// Returns what comes next, which is at least `size` bytes unless the input ends or fails first.
static struct str peek(struct stream *s, size_t size) {
    if (s->file.bytes.len)
        return str_from(s->file.bytes, s->data.offset);
    return input_peek(s->in, size);
}

static bool take_bytes(struct stream *s, size_t size, struct str *bytes) {
    *bytes = str_upto(peek(s, size), size);
    if (bytes->len < size || size > s->data.size)
        return stop_at_damage(s, "the last record is cut short");
    if (s->file.bytes.len)
        mapped_file_touch(&s->file, size);
    else
        input_consume(s->in, size);
    s->data = (struct data_section){s->data.offset + size, s->data.size - size};
    return true;
}

static bool read_plain(struct stream *s, struct perf_record *record) {
    struct str bytes = STR("");
    if (s->data.size)
        bytes = peek(s, sizeof(struct record_header));
    if (s->in->failed)
        return fail(s);
    if (!bytes.len) {
        if (s->unpacked_at < s->unpacked.len)
            return stop_at_damage(s, "the last compressed record is cut short");
        s->ended = true;
        return false;
    }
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
    if (!s->zstd)
        s->zstd = ZSTD_createDStream();
    if (!s->zstd || !buf_reserve(&s->unpacked, UNPACK_STEP))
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

static bool start_unpacking(struct stream *s, const struct perf_record *record) {
    if (s->unpacking)
        return stop_at_damage(s, "a compressed record lies inside another");
    struct str packed = record->body;
    if (record->type == RECORD_COMPRESSED2) {
        // This kind is padded, so it states its size.
        struct cursor c = cursor_over(record->body);
        uint64_t size = cursor_u64(&c);
        packed = cursor_bytes(&c, size);
    }
    buf_set(&s->packed, packed);
    if (s->packed.failed)
        return fail(s);
    s->packed_at = 0;
    s->unpacking = packed.len > 0;
    return true;
}

// The record holds only the size of the data, which follows it.
static bool take_tracing_data(struct stream *s, const struct perf_record *record) {
    struct cursor c = cursor_over(record->body);
    struct str bytes;
    if (!take_bytes(s, cursor_u32(&c), &bytes))
        return false;
    if (!header_add_feature(s->header, FEATURE_TRACING_DATA, bytes))
        return fail(s);
    return true;
}

static bool accept_own_record(struct stream *s, const struct perf_record *record) {
    if (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2)
        return start_unpacking(s, record);
    if (record->type == RECORD_TRACING_DATA)
        return take_tracing_data(s, record);
    if (!header_add_record(s->header, record))
        return fail(s);
    return true;
}

// Holds a record back. The value of its entry in `held` says where it lies, and at which offset.
static bool hold(struct stream *s, const struct perf_record *record) {
    struct keyed entry = {.key = record->time};
    struct buf *round = &s->rounds[s->round];
    if (mapped_file_holds(&s->file, record->body)) {
        entry.value = record->place * HOLDING_PLACES + HELD_IN_FILE;
    } else {
        entry.value = round->len * HOLDING_PLACES + s->round;
        buf_add(round, STR_OBJECT(*record));
        buf_add(round, record->body);
    }
    s->round_size += sizeof *record + record->body.len;
    s->newest = MAX(s->newest, record->time);
    if (round->failed || !vec_push(&s->held, entry))
        return fail(s);
    return true;
}

static void take_released(struct stream *s, struct perf_record *record) {
    assert(s->next < s->released);
    struct keyed entry = s->held.at[s->next++];
    uint64_t holder = entry.value % HOLDING_PLACES;
    uint64_t offset = entry.value / HOLDING_PLACES;
    if (holder == HELD_IN_FILE) {
        cut_record(str_from(s->file.bytes, offset), offset, record);
        record->time = entry.key;
        mapped_file_touch(&s->file, record->body.len);
        return;
    }
    const char *bytes = s->rounds[holder].ptr + offset;
    memcpy(record, bytes, sizeof *record);
    record->body.ptr = bytes + sizeof *record;
}

static void end_round(struct stream *s) {
    if (!sort_keyed(&s->held))
        fail(s);
    if (s->ended)
        s->released = s->held.len;
    else
        s->released = vec_count_at_most(&s->held, s->previous_newest);
    s->previous_newest = s->newest;
    s->round = 1 - s->round;
    s->round_size = 0;
}

// Once the released records have been handed on, nothing is left in the round before last.
static void forget_released(struct stream *s) {
    size_t kept = s->held.len - s->released;
    if (s->released)
        memmove(s->held.at, s->held.at + s->released, kept * sizeof *s->held.at);
    s->held.len = kept;
    s->next = 0;
    s->released = 0;
    s->rounds[s->round].len = 0;
}

// Reads until a round ends. Returns true before that for a record without a time, which need not
// wait.
static bool read_round(struct stream *s, struct perf_record *record) {
    while (s->round_size < s->most_held) {
        if (!read_any(s, record))
            break;
        if (record->type == RECORD_FINISHED_ROUND)
            break;
        if (record->type == RECORD_TIME_CONV)
            return true;
        if (record->type >= RECORD_ATTR) {
            if (!accept_own_record(s, record))
                break;
            continue;
        }
        record->time = record_time(s->header, record);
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

enum stream_result stream_next(struct stream *s, struct perf_record *record) {
    while (s->next == s->released && !s->failed) {
        if (s->released)
            forget_released(s);
        if (s->ended)
            return STREAM_END;
        if (read_round(s, record))
            return STREAM_RECORD;
    }
    if (s->failed)
        return STREAM_FAILED;
    take_released(s, record);
    return STREAM_RECORD;
}

void stream_free(struct stream *s) {
    mapped_file_close(&s->file);
    ZSTD_freeDStream(s->zstd);
    buf_free(&s->packed);
    buf_free(&s->unpacked);
    buf_free(&s->rounds[0]);
    buf_free(&s->rounds[1]);
    vec_free(&s->held);
}
