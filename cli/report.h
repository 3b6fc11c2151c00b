// The library's JSON, laid out for people: values as lines, and lists of records as tables.
#pragma once

#include <stdbool.h>

// Tables show only the columns named in `wanted`, which has a space before and after each name.
// False if memory runs out.
bool report_print(const char *json, const char *wanted);
