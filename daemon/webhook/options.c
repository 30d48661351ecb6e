#include "daemon/webhook/options.h"

#include <curl/curl.h>

#include "store/alerts.h"
#include "store/events.h"

static bool is_web_url(const char *text)
{
    const char *scheme = g_uri_peek_scheme(text);
    if (g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0)
        return false;
    CURLU *url = curl_url();
    bool valid = curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    curl_url_cleanup(url);
    return valid;
}

static bool read_url(const char *text, const SettingLimits *limits, void *field, GError **error)
{
    if (is_web_url(text))
        return setting_text.read(text, limits, field, error);
    g_set_error(error, SETTINGS_ERROR, 0,
                "the value is not an http or https URL (it is a secret, so it is not shown)");
    return false;
}

static bool check_kind(const char *kind, GError **error)
{
    if (g_strv_contains(event_kind_names, kind) || g_strv_contains(alert_kind_names, kind))
        return true;
    g_autofree char *of_drift = g_strjoinv(", ", (char **)event_kind_names);
    g_autofree char *of_alerts = g_strjoinv(", ", (char **)alert_kind_names);
    g_set_error(error, SETTINGS_ERROR, 0, "\"%s\" is no kind of drift (%s) or of alert (%s)", kind,
                of_drift, of_alerts);
    return false;
}

static bool read_kinds(const char *text, const SettingLimits *limits, void *field, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    bool valid = setting_words.read(lower, limits, field, error);
    for (char **kind = *(char ***)field; valid && *kind; kind++)
        valid = check_kind(*kind, error);
    return valid;
}

const SettingType setting_webhook_url = {read_url, g_free};
const SettingType setting_webhook_kinds = {read_kinds, (GDestroyNotify)g_strfreev};
