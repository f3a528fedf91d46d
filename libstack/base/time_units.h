// The units of time that profilers use, in the ns that we use.
#pragma once

// The length of each unit.
enum { NS_PER_US = 1000, NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

// The same as powers of ten, for moving a decimal point.
enum { US_TO_NS = 3, MS_TO_NS = 6, SECONDS_TO_NS = 9 };
