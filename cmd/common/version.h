#pragma once

// The Makefile reads this line.
#define STACKTOOLS_VERSION "0.2.0"
