// The numbers of the fields in pprof's profile.proto, as far as we read or write them. A name that
// ends in _FIELDS is one past the last number of its list.
#pragma once

// The outermost message.
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DROP_FRAMES = 7,
    PROFILE_KEEP_FRAMES = 8,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
    PROFILE_DOC_URL = 15,
    PROFILE_FIELDS,
};

// What a sample's value or the period measures.
enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT = 2, VALUE_TYPE_FIELDS };

// A sample, and one of its labels.
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2, LABEL_NUMBER = 3, LABEL_UNIT = 4, LABEL_FIELDS };

// A binary, and where it lay in memory.
enum {
    MAPPING_ID = 1,
    MAPPING_START = 2,
    MAPPING_OFFSET = 4,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_FIELDS,
};

// A place in code, and one of the functions that are there.
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,
    LOCATION_FIELDS
};
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2, LINE_FIELDS };

// A function. Its system name is the symbol, as the binary has it.
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_FIELDS
};
