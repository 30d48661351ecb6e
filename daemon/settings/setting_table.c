#include "daemon/settings/setting_table.h"

#include "daemon/history/sections.h"
#include "daemon/settings/settings.h"

#define DEFAULT_ASSETS                                                                             \
    "css, js, mjs, map, gif, jpg, jpeg, png, webp, avif, svg, ico, bmp, xbm, woff, woff2, ttf, "   \
    "otf, eot, webmanifest"

#define DEFAULT_IGNORE                                                                             \
    "/robots.txt, /.well-known/*, "                                                                \
    "*/feed, */feed/, */feed/atom*, */feed/rss*, */rss, */rss/, *.rss, *.atom, */feed.xml, "       \
    "*/feed.json, */rss.xml, */atom.xml, */index.xml, "                                            \
    "*sitemap*.xml, *sitemap*.xml.gz, /sitemap.txt, "                                              \
    "/health, /healthz, /healthcheck, /health-check, /_health, /livez, /readyz, /ping, "           \
    "/server-status, /nginx_status, "                                                              \
    "*/wp-login.php, */wp-admin, */wp-admin/*, */wp-cron.php, */xmlrpc.php, */wp-json, "           \
    "*/wp-json/*, */wlwmanifest.xml"

#define PRIVATE_RANGES "10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 127.0.0.0/8, fc00::/7, ::1"

#define FIELD(member) offsetof(Settings, member)

static const char *const vote_rules[] = {
    [VOTE_MEAN] = "mean", [VOTE_MAJORITY] = "majority", nullptr};

const Setting SETTINGS[] = {
    {"log.paths", &setting_files, FIELD(log_paths), "", nullptr},
    {"log.format", &setting_format, FIELD(parse.format), "auto", nullptr},
    {"log.timezone", &setting_zone, FIELD(parse.calendar), nullptr, nullptr},
    {"log.trusted_proxies", &setting_networks, FIELD(parse.trusted_proxies), PRIVATE_RANGES,
     nullptr},
    {"log.keep_query", &setting_words, FIELD(parse.keep_query), "", nullptr},

    {"history.timezone", &setting_zone, FIELD(history.calendar), nullptr, nullptr},
    {"history.session_gap", &setting_duration, FIELD(history.session_gap), "30m",
     &(SettingLimits){.most = 86400}},
    {"history.window", &setting_integer, FIELD(history.window), "180",
     &(SettingLimits){1, 3660, nullptr}},
    {"history.min_sessions", &setting_integer, FIELD(history.min_sessions), "20",
     &(SettingLimits){1, 1e9, nullptr}},
    {"history.max_depth", &setting_integer, FIELD(history.max_depth), "8",
     &(SettingLimits){1, 64, nullptr}},
    {"history.max_paths", &setting_integer, FIELD(history.max_paths), "50000",
     &(SettingLimits){1, 1e6, nullptr}},
    {"history.keep_hits", &setting_days, FIELD(history.keep_hits), "forever",
     &(SettingLimits){1, 100000, nullptr}},

    {"pages.assets", &setting_extensions, FIELD(history.assets), DEFAULT_ASSETS, nullptr},
    {"pages.ignore", &setting_globs, FIELD(history.ignore), DEFAULT_IGNORE, nullptr},
    {"pages.include", &setting_requests, FIELD(history.include), "", nullptr},
    {"pages.rewrite", &setting_rewrites, FIELD(history.rewrites), "", nullptr},

    {"bots.agents", &setting_phrases, FIELD(history.bot_agents), "", nullptr},
    {"bots.networks", &setting_networks, FIELD(history.bot_networks), "", nullptr},

    {"cluster.method", &setting_choice, FIELD(cluster.method), "trend",
     &(SettingLimits){.choices = cluster_method_names}},
    {"cluster.epsilon", &setting_real, FIELD(cluster.epsilon), nullptr,
     &(SettingLimits){1e-6, 1000, nullptr}},
    {"cluster.smoothing", &setting_integer, FIELD(cluster.smoothing), nullptr,
     &(SettingLimits){1, 3660, nullptr}},
    {"cluster.min_points", &setting_integer, FIELD(cluster.min_points), "3",
     &(SettingLimits){1, 10000, nullptr}},
    {"cluster.period", &setting_choice, FIELD(cluster.period), "day",
     &(SettingLimits){.choices = cluster_period_names}},
    {"cluster.beta", &setting_real, FIELD(cluster.beta), "0.8", &(SettingLimits){0, 1, nullptr}},

    {"classify.neighbors", &setting_integer, FIELD(classify.neighbors), "15",
     &(SettingLimits){1, 1000, nullptr}},
    {"classify.parents", &setting_integer, FIELD(classify.parents), "1",
     &(SettingLimits){1, 8, nullptr}},
    {"classify.vote", &setting_choice, FIELD(classify.vote), "mean",
     &(SettingLimits){.choices = vote_rules}},
    {"classify.max_sessions", &setting_integer, FIELD(classify.max_sessions), "50000",
     &(SettingLimits){1, 1e7, nullptr}},
    {"classify.goal", &setting_globs, FIELD(classify.goal), "", nullptr},

    {"schedule.every", &setting_duration, FIELD(schedule_every), "1h",
     &(SettingLimits){1, 366 * 86400, nullptr}},
    {"api.listen", &setting_text, FIELD(api_listen), "127.0.0.1:8470", nullptr},
    {"api.token_file", &setting_text, FIELD(guard.token_file), "", nullptr},
    {"api.read_token_file", &setting_text, FIELD(guard.read_token_file), "", nullptr},
    {"api.hosts", &setting_words, FIELD(guard.hosts), "", nullptr},
    {"api.cors_origin", &setting_words, FIELD(guard.cors_origins), "", nullptr},
    {"api.scan_seconds", &setting_real, FIELD(guard.scan_seconds), "10",
     &(SettingLimits){1e-6, 3600, nullptr}},

    {"alert.webhook", &setting_webhook_url, FIELD(webhook.url), nullptr, nullptr},
    {"alert.kinds", &setting_webhook_kinds, FIELD(webhook.kinds), "", nullptr},
    {},
};

static const Setting site_settings[] = {
    {"paths", &setting_files, offsetof(Site, paths), "", nullptr},
    {"format", &setting_format, offsetof(Site, format), nullptr, nullptr},
    {},
};

static const Setting section_settings[] = {
    {"pages", &setting_alternatives, offsetof(Section, pages), "", nullptr},
    {},
};

static const Setting watch_settings[] = {
    {"pages", &setting_globs, offsetof(Watch, pages), "", nullptr},
    {"drop", &setting_share, offsetof(Watch, drop), nullptr, nullptr},
    {"over", &setting_duration, offsetof(Watch, over), nullptr,
     &(SettingLimits){300, 86400, nullptr}},
    {},
};

const NamedSection NAMED_SECTIONS[] = {
    {"site", site_settings, sizeof(Site), FIELD(sites)},
    {"watch", watch_settings, sizeof(Watch), FIELD(watches)},
    {"section", section_settings, sizeof(Section), FIELD(history.sections)},
    {},
};
