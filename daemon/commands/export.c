#include "daemon/commands/export.h"

#include "daemon/commands/command.h"

static const char *const FORMATS[] = {
    [EXPORT_CSV] = "csv",
    [EXPORT_JSONL] = "jsonl",
    [EXPORT_ARFF] = "arff",
};

typedef struct {
    bool sessions;
    ExportFormat format;
    const Target *target;
} Choice;

static bool choose_format(const char *name, Choice *choice, GError **error)
{
    size_t known = choice->sessions ? G_N_ELEMENTS(FORMATS) : EXPORT_ARFF;
    for (choice->format = 0; choice->format < known; choice->format++)
        if (g_ascii_strcasecmp(name, FORMATS[choice->format]) == 0)
            return true;
    return invocation_misused(error, choice->sessions
                                         ? "--format must be csv, jsonl or arff"
                                         : "--format must be csv or jsonl for the history");
}

static bool choose_target(const char *name, Choice *choice, GError **error)
{
    if (!choice->sessions)
        return invocation_misused(error, "--target applies only to sessions");
    g_autofree char *lower = g_ascii_strdown(name, -1);
    choice->target = target_find(lower);
    if (choice->target)
        return true;
    g_autoptr(GString) names = g_string_new(nullptr);
    for (size_t i = 0; i < TARGET_COUNT; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", TARGETS[i].name);
    return invocation_misused(error, "--target must be one of %s", names->str);
}

static bool parse_options(Invocation *invocation, Choice *choice, GError **error)
{
    g_autofree char *format = nullptr, *target = nullptr;
    const GOptionEntry options[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format,
         "csv (the default), jsonl, or for sessions arff", "FORMAT"},
        {"target", 0, 0, G_OPTION_ARG_STRING, &target,
         "Only what this target's models learn from, with the class last", "TARGET"},
        {},
    };
    if (!invocation_parse(invocation, options, error))
        return false;
    const char *table = invocation->argument_count == 1 ? invocation->arguments[0] : "";
    choice->sessions = g_str_equal(table, "sessions");
    if (!choice->sessions && !g_str_equal(table, "history"))
        return invocation_misused(error, "name what to export: history or sessions");
    if ((format && !choose_format(format, choice, error)) ||
        (target && !choose_target(target, choice, error)))
        return false;
    const char *unset =
        target ? target_unset(choice->target, &invocation->settings->classify) : nullptr;
    return !unset || invocation_misused(error, "%s", unset);
}

static bool run_export(Invocation *invocation, GError **error)
{
    Choice choice = {.format = EXPORT_CSV};
    if (!parse_options(invocation, &choice, error) ||
        !invocation_open(invocation, OPEN_TO_READ, error) ||
        !store_begin_snapshot(invocation->store, error))
        return false;
    Store *store = invocation->store;
    g_autoptr(GString) pending = g_string_new(nullptr);
    ExportOutput output = {choice.format, pending};
    bool exported = choice.sessions ? export_sessions(store, invocation->settings, choice.target,
                                                      &output, error)
                                    : export_history(store, invocation->settings, &output, error);
    store_end_snapshot(store);
    return exported && export_flush(&output, error);
}

const Command command_export = {
    .name = "export",
    .arguments = "history|sessions",
    .summary = "Write every tracked path's daily support, or the sessions and their features",
    .examples = "  cleopatra export history > history.csv\n"
                "  cleopatra export sessions --format jsonl\n"
                "  cleopatra export sessions --target bot --format arff > bot.arff\n",
    .run = run_export,
};
