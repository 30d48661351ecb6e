/* What all commands share: options, settings and the database. */
#pragma once

#include "api/api.h"
#include "daemon/settings/places.h"
#include "daemon/settings/settings.h"
#include "store/store.h"

typedef struct Invocation Invocation;

typedef struct {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *summary;
    const char *examples;

    /* main prints the error, and exits 2 when its domain is G_OPTION_ERROR, else 1. */
    bool (*run)(Invocation *invocation, GError **error);
} Command;

/* main owns and frees all of it. */
struct Invocation {
    const Command *command;
    char **argv;

    /* Set by invocation_parse. */
    char **arguments; /* what is left after the options; ended by nullptr */
    size_t argument_count;
    char *database;
    char *config; /* may be nullptr */
    Place place;
    char **assignments; /* of --set; may be nullptr */
    GHashTable *asked;

    /* invocation_parse sets these as if the database were new; invocation_open adds what it
     * remembers, and replaces the pointer. */
    Settings *settings;
    Store *store;
};

/* Parses the common options and `own` (may be nullptr), and checks the settings. */
bool invocation_parse(Invocation *invocation, const GOptionEntry *own, GError **error);

/* What the config file and --set ask for at this moment. The caller unrefs the table. */
GHashTable *invocation_read_asked(const Invocation *invocation, GError **error);

typedef enum {
    OPEN_TO_READ,   /* with the settings that the stored history was derived with */
    OPEN_TO_WRITE,  /* an existing database */
    OPEN_OR_CREATE, /* to write */
} OpenMode;

bool invocation_open(Invocation *invocation, OpenMode mode, GError **error);

/* For asking the API without a daemon, once the database is open. */
ApiContext invocation_api_context(const Invocation *invocation);

/* Reads an option's value as a date. With nullptr it leaves `*day` as it is. */
bool invocation_day(const char *option, const char *text, Day *day, GError **error);

/* Sets an error of wrong usage, and returns false. */
bool invocation_misused(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

extern const Command command_serve, command_import, command_analyze, command_get, command_check,
    command_export, command_evaluate, command_forget, command_backup, command_report;
