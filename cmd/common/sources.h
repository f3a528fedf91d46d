// The options that say where source files have moved to.
#pragma once

#include "common/options.h"
#include "model/source_files.h"

// Adds a directory to a struct source_search.
option_setter add_source_directory;
// Adds a prefix map, given as OLD=NEW, to a struct source_search.
option_setter add_source_prefix;
