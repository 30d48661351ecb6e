#include <errno.h>
#include <stdio.h>

#include "api/api.h"
#include "daemon/commands/command.h"

static bool print_body(GBytes *body, GError **error)
{
    size_t size;
    const void *data = g_bytes_get_data(body, &size);
    if (fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0)
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "cannot write the answer: %s",
                g_strerror(errno));
    return false;
}

static bool run_get(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, nullptr, error))
        return false;
    if (invocation->argument_count != 1)
        return invocation_misused(error, "get takes one URL, such as /v1/status");
    if (!invocation_open(invocation, OPEN_TO_READ, error))
        return false;

    ApiContext context = invocation_api_context(invocation);
    g_autoptr(ApiRequest) request = api_request_parse("GET", invocation->arguments[0]);
    g_autoptr(ApiResponse) response = api_answer(&context, request);
    if (!print_body(response->body, error))
        return false;
    if (response->detail)
        g_set_error_literal(error, g_quark_from_static_string("get-error"), (int)response->status,
                            response->detail);
    return !response->detail;
}

const Command command_get = {
    .name = "get",
    .arguments = "URL",
    .summary = "Print what the API answers, with or without a running daemon",
    .examples = "  cleopatra get /v1/status\n"
                "  cleopatra get '/v1/paths?q=/docs/&format=csv'\n"
                "  cleopatra get '/v1/support?page=/pricing&page=/signup'\n",
    .run = run_get,
};
