// The part of each stack that ran in user space, for stacktop --user.
#pragma once

#include "model/profile.h"

// Stands in for a stack that is the kernel's from its root on.
#define NO_USER_FRAME_NAME "[no user frame]"

// What is needed to cut the stacks of one profile.
struct user_part {
    VEC(uint8_t) roles; // What each name means for the cut, by its id.
    uint32_t stand_in;  // The id of NO_USER_FRAME_NAME.
    bool knows_kernel;  // Whether any of the names could be told as the kernel's.
};

// Looks at the names of a profile that has been read. Fails only for lack of memory.
bool user_part_init(struct user_part *part, struct profile *profile);

// Returns a stack up to its last user frame: without the kernel's frames, the leaves that mark time
// off the CPU, and a waker's frames. The result is never empty, and borrows from the arguments.
struct stack user_part_of(const struct user_part *part, struct stack stack);

// Cuts every stack of the profile in that way. Fails only for lack of memory.
bool user_part_cut_all(struct user_part *part, struct profile *profile);
