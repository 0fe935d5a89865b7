// Finds the functions whose bounds neither symbols nor unwind data give.
#pragma once

#include "arch/survey.h"

// Follows control from the surveyed ranges, and from the starts of `unsized` ones, into the gaps
// between the former. Whatever the bytes that stay unexplained may jump to becomes a side entry.
code_range_list discover_ranges(struct survey *survey, const code_range_list *unsized);
