#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "daemon/commands/command.h"
#include "daemon/print/log.h"
#include "daemon/version.h"

constexpr int EXIT_USAGE = 2;

static const Command *const commands[] = {
    &command_serve, &command_import, &command_analyze,  &command_get,    &command_report,
    &command_check, &command_export, &command_evaluate, &command_forget, &command_backup,
};

static void print_usage(FILE *out)
{
    fputs("Usage: cleopatra COMMAND [OPTION...]\n\n"
          "Follows web server logs, and finds the visitor paths that rise and fall together.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %.*s\n", commands[i]->name, (int)strcspn(commands[i]->summary, "\n"),
                commands[i]->summary);
    fputs("\n\"cleopatra COMMAND --help\" shows a command's options, with examples, "
          "and\n\"cleopatra --version\" the release.\n",
          out);
}

static bool flush_output(GError **error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot write the output: %s",
                g_strerror(errno));
    return false;
}

static int run(const Command *command, char **argv)
{
    g_autofree char *name = g_strconcat("cleopatra ", command->name, nullptr);
    g_set_prgname(name);
    Invocation invocation = {.command = command, .argv = g_strdupv(argv)};
    g_autoptr(GError) error = nullptr;
    bool ok = command->run(&invocation, &error) && flush_output(&error);
    if (error)
        log_failure(error->message);

    store_close(invocation.store);
    settings_free(invocation.settings);
    g_clear_pointer(&invocation.asked, g_hash_table_unref);
    g_free(invocation.database);
    g_free(invocation.config);
    g_strfreev(invocation.assignments);
    g_strfreev(invocation.arguments);
    g_strfreev(invocation.argv);
    if (ok)
        return EXIT_SUCCESS;
    return error && error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}

/* Each thread's malloc arena reserves 64 MiB of addresses, which would soon use up `ulimit -v`. */
static void fit_address_limit()
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

/* Each block and day takes and frees megabytes, which the kernel would clear anew. */
static void keep_freed_memory()
{
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 and numbers have a point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    log_open();
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is a failed write, like a full disk */
    fit_address_limit();
    keep_freed_memory();
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, argv[1])) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("cleopatra " CLEOPATRA_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            return run(commands[i], argv + 1);
    g_message("there is no command \"%s\"; \"cleopatra --help\" lists them", argv[1]);
    return EXIT_USAGE;
}
