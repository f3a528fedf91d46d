// Advice that a user of stackrecord can follow.
#pragma once

#include "base/diag.h"
#include "record/recipe.h"

// Replaces `out` with a message of stackcollapse or stackweight, put in stackrecord's terms: it
// names stackrecord's options, and no file that is about to be removed.
void advice_rewrite(const struct recipe *recipe, struct str message, struct buf *out);
// Says which privilege the request lacks, if it lacks one.
void advise_on_privileges(const struct request *request);
// Describes the failure of a recording that has no stacks.
void advise_on_nothing(const struct recipe *recipe, struct diag *diag);
