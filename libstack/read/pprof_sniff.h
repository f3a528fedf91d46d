// Recognises pprof's protobuf, which has no magic number.
#pragma once

#include "read/reader.h"

// The sniffer of pprof_reader.
enum verdict pprof_sniff(struct str head);
