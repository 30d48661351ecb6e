/* The settings of the watches. */
#pragma once

#include <stdint.h>

typedef struct {
    char *name;
    char **pages; /* globs; with none, it stands for the whole site */
    double drop;  /* the share of its usual sessions that it must lose */
    int64_t over; /* seconds */
} Watch;

/* For the whole site and its sections, and where a Watch does not say. */
constexpr double WATCH_DEFAULT_DROP = 0.5;
constexpr int WATCH_DEFAULT_OVER = 3600;
