// Gives each cold part to the function that it came from.
#pragma once

#include "arch/survey.h"

// Fills in `functions`, and each range's `parent`, `next_part` and `function`.
void group_ranges(struct survey *survey);
