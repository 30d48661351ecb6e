/* The rows of a daily curve of supports, which paths, sequences and clusters share. */
#pragma once

#include "api/route.h"

extern const Column support_columns[];

/* Adds the DaySupports that lie in the call's range. One before it gives the first its change. */
void supports_add_rows(Call *call, const GArray *supports);
