/* What the watches raised. An incident is one alert, and later a `recovered` of the same watch. */
#pragma once

#include "store/store.h"

typedef enum {
    ALERT_DROPPED,
    ALERT_ERRORS,
    ALERT_RECOVERED,
    ALERT_SOURCE_SILENT,
} AlertKind;

/* Indexed by AlertKind, and ended by nullptr. */
extern const char *const alert_kind_names[];

typedef enum {
    WATCH_SITE,
    WATCH_SECTION,
    WATCH_NAMED,
    WATCH_SOURCE,
    WATCH_SCOPE_COUNT,
} WatchScope;

typedef struct {
    bool open; /* filled in on loading: its incident has not ended */

    int64_t time; /* when it was raised, in seconds since 1970 */
    bool replay;  /* found afterwards, so not to be sent */
    AlertKind kind;
    WatchScope scope;
    char *watch; /* this and the next two may hold pages, which come from a log */
    char *title;
    char *text;   /* a sentence that stands alone */
    double score; /* how large the trouble is, from 0 to 1 */
} Alert;

/* An empty array of Alerts, which frees what they hold. */
GArray *alerts_new();

/* The Alerts raised within `range`, oldest first. */
GArray *store_load_alerts(Store *store, TimeRange range, GError **error);

/* Each watch's last Alert up to `time`. */
GArray *store_load_last_alerts(Store *store, int64_t time, GError **error);

/* The time that daemons have judged, or zeros. */
bool store_load_watched(Store *store, TimeRange *watched, GError **error);

/* A stream of a followed log or of a sender. */
typedef struct {
    int64_t id;
    char *source;
    bool posted;
} LiveStream;

GArray *store_load_live_streams(Store *store, GError **error);

/* The rest is for the writer, within store_write. */

bool store_add_alert(Store *store, const Alert *alert, GError **error);
bool store_save_watched(Store *store, TimeRange watched, GError **error);

/* Deletes the alerts from `time` on, except those within the time that daemons have judged. */
bool store_delete_replayed_alerts(Store *store, int64_t time, GError **error);
