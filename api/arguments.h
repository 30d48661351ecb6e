/* The query parameters that routes share, and their values once they are checked. */
#pragma once

#include "api/api.h"
#include "api/list.h"
#include "store/path.h"

typedef struct Route Route;

typedef enum {
    OF_CLUSTERS,
    OF_SECTIONS,
    OF_PATHS
} CurveOwner;

/* What a request leaves out has a value that filters nothing. */
typedef struct {
    ListOptions list;
    TimeRange range; /* from and to, both included */
    Day first_day;   /* the days that the range touches */
    Day last_day;
    GPtrArray *pages;      /* normalised, in order; a section's name has become its glob */
    GPtrArray *page_names; /* the same, but a section keeps its name */
    char *contains;        /* q, or nullptr */
    bool has_parent;
    PathId parent;
    int64_t run;    /* or RUN_LATEST */
    unsigned kinds; /* a bit for each EventKind that is asked for, or 0 */
    PathId cluster; /* or 0 */
    char *source;   /* a sender's name, or nullptr */
    CurveOwner of;
    GArray *paths; /* PathIds, in order */
    bool daily;    /* rather than hourly */
} Arguments;

typedef struct ArgumentReader ArgumentReader;

typedef struct {
    const char *name;
    const char *description;
    const char *expected; /* completes "it must be ..." */
    bool required;
    bool repeats;
    bool may_be_empty;         /* otherwise an empty value is as good as none, as forms send them */
    const char *const *values; /* when it is one of a few words; ends with nullptr */
    int maximum;               /* when it is a whole number from 1 */
    bool names_column;
    bool (*read)(ArgumentReader *reader, const char *text);
} Parameter;

extern const Parameter parameter_from, parameter_to, parameter_q, parameter_page, parameter_parent,
    parameter_run, parameter_kind, parameter_alert_kind, parameter_cluster, parameter_of,
    parameter_source;
extern const Parameter parameter_pages, parameter_scope, parameter_step, parameter_path;

/* The parameter at `index` among all that the route takes, or nullptr past the last. */
const Parameter *arguments_parameter(const Route *route, size_t index);

/* Fails with a 400 that names the parameter. Clear `arguments` either way. */
bool arguments_read(Arguments *arguments, const Route *route, const ApiRequest *request,
                    const HistoryOptions *history, GError **error);
void arguments_clear(Arguments *arguments);

/* Whether `text`, which holds pages, passes the filter q. */
bool arguments_admit(const Arguments *arguments, const char *text);

/* Reads the id of a run. */
bool arguments_parse_run(const char *text, int64_t *run);
