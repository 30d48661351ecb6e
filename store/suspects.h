/* What the `bot` model made of the sessions that declare no robot. */
#pragma once

#include <jansson.h>

#include "store/day.h"
#include "store/store.h"

typedef struct {
    Day day;
    GBytes
        *automated; /* the encoded Sequences of the part of G that it took for robots, or nullptr */
} ScreenedDay;

/* An empty array of ScreenedDays, which frees what they hold. */
GArray *screened_days_new();

/* nullptr when the day is not among them. They must be in order. */
const ScreenedDay *screened_days_find(const GArray *days, Day day);
void screened_days_sort(GArray *days);

/* Replaces all that is stored, within store_write. `basis` names what it was made from. */
bool store_save_screening(Store *store, const char *basis, const json_t *suspects,
                          const GArray *days, GError **error);

bool store_has_screening(Store *store, const char *basis, bool *has, GError **error);

/* The ScreenedDays, in order. */
GArray *store_load_screened_days(Store *store, GError **error);

/* A new array with the rows that docs/robots.md describes. */
json_t *store_load_suspects(Store *store, GError **error);
