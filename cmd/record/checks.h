// Refuses at once what could not be recorded, before any program has run.
#pragma once

#include "base/diag.h"
#include "record/request.h"

// Checks the command or the processes, the file to keep, and that the recorder is installed.
bool request_check(const struct request *request, struct diag *diag);
