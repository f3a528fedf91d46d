// Keeps perf's reports of success from the user, but not its errors.
//
// A command shares perf's standard error, and must get the real one: a pipe would change how it
// behaves. So perf is told to be quiet then, and is asked again if it has refused to record.
// When perf only attaches, all that it says is caught, and passed on without the chatter.
#pragma once

#include <stdio.h>

#include "base/diag.h"
#include "record/recipe.h"

// Copies perf's messages from the start of a file to standard error, without the chatter.
void chatter_filter(FILE *messages);

// Has perf say why it recorded nothing, by trying the recipe on a command that does nothing.
void chatter_explain_failure(const struct recipe *recipe, struct diag *diag);
