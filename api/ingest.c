#include "api/route.h"

static const Column receipt_columns[] = {
    {"parsed", COLUMN_INTEGER, "The lines of the body that are hits."},
    {"rejected", COLUMN_INTEGER, "The lines that could not be read."},
    {"skipped", COLUMN_INTEGER, "Headers and the server's own messages."},
    {"repeated", COLUMN_INTEGER, "How many of all these came before, and added nothing now."},
    {},
};

static bool acknowledge(Call *call, GError **error)
{
    const ApiDelivery *delivery = call->delivery;
    if (delivery->error) {
        bool is_refused = delivery->error->domain == API_ERROR;
        return call_refuse(error, is_refused ? (HttpStatus)delivery->error->code : HTTP_UNAVAILABLE,
                           "%s", delivery->error->message);
    }
    const Cell row[] = {
        {.integer = delivery->lines.parsed},
        {.integer = delivery->lines.rejected},
        {.integer = delivery->lines.skipped},
        {.integer = delivery->repeated},
    };
    call_add(call, row);
    return true;
}

const Route route_ingest = {
    .method = "POST",
    .path = "/v1/ingest",
    .summary = "Stores the log lines in the body, and answers once they are on disk.",
    .parameters = {&parameter_source},
    .columns = receipt_columns,
    .needs_token = true,
    .takes_lines = true,
    .handle = acknowledge,
};
