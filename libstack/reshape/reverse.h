// Turns stacks leaf first.
#pragma once

#include "model/profile.h"

bool profile_reverse(struct profile *profile);
