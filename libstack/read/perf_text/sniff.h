// Recognises `perf script` text.
#pragma once

#include "read/reader.h"

// The sniffer of perf_text_reader.
enum verdict perf_text_sniff(struct str head);
