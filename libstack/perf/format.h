// The numbers of the perf.data format. They are fixed by Linux's ABI, and stated here because the
// system's headers may be older than a recording.
#pragma once

#include "base/cursor.h"

// The first bytes of a recording, in our byte order and in the other.
#define PERF_MAGIC "PERFILE2"
#define PERF_MAGIC_SWAPPED "2ELIFREP"

// The kinds of record that we read.
enum record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_EXIT = 4,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_SWITCH = 14,
    RECORD_SWITCH_CPU_WIDE = 15,
    RECORD_KSYMBOL = 17,
    RECORD_DEFERRED_CHAIN = 22,
    // From here on they are perf's own, and have no time.
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_TIME_CONV = 79,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
};

// The bits of a record's `misc`. Bits 13 and 14 change their meaning with the record's type.
enum {
    MISC_MODE = 7,
    MODE_KERNEL = 1,
    MODE_USER = 2,
    MISC_DATA_MAP = 1 << 13,
    MISC_EXEC = 1 << 13,
    MISC_MADE_UP_FORK = 1 << 13,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_PREEMPTED = 1 << 14,
    MISC_MAP_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_SIZE = 1 << 15,
};

// The bits of an attr's `sample_type`, each of which adds a field to its samples.
enum {
    SAMPLE_IP = 1 << 0,
    SAMPLE_TID = 1 << 1,
    SAMPLE_TIME = 1 << 2,
    SAMPLE_ADDR = 1 << 3,
    SAMPLE_READ = 1 << 4,
    SAMPLE_CALLCHAIN = 1 << 5,
    SAMPLE_ID = 1 << 6,
    SAMPLE_CPU = 1 << 7,
    SAMPLE_PERIOD = 1 << 8,
    SAMPLE_STREAM_ID = 1 << 9,
    SAMPLE_RAW = 1 << 10,
    SAMPLE_BRANCH_STACK = 1 << 11,
    SAMPLE_REGS_USER = 1 << 12,
    SAMPLE_STACK_USER = 1 << 13,
    SAMPLE_IDENTIFIER = 1 << 16,
};

// The bits of an attr's `read_format`, which say what comes with a counter's value.
enum {
    READ_TIME_ENABLED = 1 << 0,
    READ_TIME_RUNNING = 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4
};

// The bits of an attr's `branch_type` that change what a sample holds.
enum { BRANCH_CALL_STACK = 1 << 11, BRANCH_HW_INDEX = 1 << 17, BRANCH_COUNTERS = 1 << 19 };

// The bits of an attr's `flags`.
enum {
    ATTR_INHERIT = 1 << 1,
    ATTR_FREQUENCY = 1 << 10,
    ATTR_SAMPLE_ID_ALL = 1 << 18,
    ATTR_USE_CLOCKID = 1 << 25,
};

// The values of an attr's `type`.
enum { TYPE_HARDWARE = 0, TYPE_SOFTWARE = 1, TYPE_TRACEPOINT = 2 };

// The `config` of the software event through which a BPF program writes samples.
enum { SOFTWARE_BPF_OUTPUT = 10 };

// The optional sections that describe a recording, by their numbers in the file's header.
enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_RELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_AUXTRACE = 18,
    FEATURE_DIRECTORY = 24,
};

// Entries of a call chain from here up mark whose addresses follow.
#define CONTEXT_FIRST ((uint64_t)-4095)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_DEFERRED ((uint64_t)-640)

// The first bytes of every record, as they lie in the file.
struct record_header {
    uint32_t type; // This is an enum record_type, or one that we do not know.
    uint16_t misc; // This holds the MISC_ bits.
    uint16_t size; // This includes the header.
};

// A record that has been read.
struct perf_record {
    uint32_t type;   // This is as in its header.
    uint16_t misc;   // So is this.
    struct str body; // This is what follows the header. It is borrowed.
    uint64_t place;  // This is its offset in the file, or near it if it was compressed.
    uint64_t time;   // This is 0 if it has no time.
};
