/* The text formats: those that are built in, a server's own, and the columns of a W3C log. */
#pragma once

#include "daemon/ingest/program.h"

/* What a line may hold after the format's last field. */
typedef enum {
    EXTRAS_ANY,
    EXTRAS_FORWARDED, /* anything; a quoted field that comes first may be X-Forwarded-For */
    EXTRAS_UNQUOTED,
    EXTRAS_NONE,
} Extras;

/* Read-only once made, so threads may share it. */
typedef struct Format {
    const char *name;
    GArray *steps;
    Extras extras;
    char separator;   /* of a format made of columns, or else 0 */
    bool has_escapes; /* whether a backslash starts one */
    bool is_utc;      /* as in a Record */
    bool host_in_url;

    struct Format *with_host; /* only a name, for the lines that turn out to have a virtual host */
    size_t shared_steps;      /* with the format before it in its list */
    size_t opening_steps;     /* those that all formats up to this one share */
    size_t telling_step;      /* a line that fails before this step is of some other format */
} Format;

/* Whether `text` is a value for log.format. */
bool format_check(const char *text, GError **error);

/* The Formats that a checked log.format stands for. A line has the first one that it fits. */
GPtrArray *format_compile(const char *text);

/* For the names in a #Fields line, ended by nullptr. With a blank as `separator` an agent's blanks
 * are pluses, as IIS writes them; with a tab they are percent escapes, as CloudFront does. */
Format *format_from_columns(char *const *columns, char separator, GError **error);

void format_free(Format *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Format, format_free)
