#include "daemon/history/names.h"

#include "daemon/history/pages.h"
#include "daemon/history/referrers.h"
#include "daemon/history/robots.h"
#include "store/block.h"
#include "store/path.h"

constexpr int TEXT_CHUNK = 16384;

/* What the rare pages of a crowded day are called. */
#define RARE_PAGE "/(other)"

/* On a crowded day, requests for one page share their entries. This much of a request's hash still
 * tells twins from other hits. */
constexpr int VARIETY_BITS = 12;

void names_init(Names *names, const HistoryOptions *options, const Census *crowd)
{
    *names = (Names){.options = options,
                     .crowd = crowd,
                     .described = g_array_new(false, false, sizeof(Request)),
                     .referrer_texts = g_ptr_array_new(),
                     .referrer_hosts = g_array_new(false, false, sizeof(uint64_t)),
                     .claims = g_array_new(false, false, sizeof(Claim)),
                     .text = g_string_chunk_new(TEXT_CHUNK),
                     .scratch = g_string_new(nullptr)};
    dictionary_init(&names->requests);
    dictionary_init(&names->referrers);
    dictionary_init(&names->agents);
}

void names_destroy(Names *names)
{
    dictionary_destroy(&names->requests);
    dictionary_destroy(&names->referrers);
    dictionary_destroy(&names->agents);
    g_array_unref(names->described);
    g_ptr_array_unref(names->referrer_texts);
    g_array_unref(names->referrer_hosts);
    g_array_unref(names->claims);
    g_string_chunk_free(names->text);
    g_string_free(names->scratch, true);
}

size_t names_count(const Names *names)
{
    return (size_t)names->requests.count + names->referrers.count + names->agents.count;
}

/* The page lies in `path`, or in the scratch text. */
static Request describe(Names *names, Span method, Span host, Span path)
{
    GString *scratch = g_string_truncate(names->scratch, 0);
    g_string_append_len(scratch, method.data, (gssize)method.length);
    Request request = {.method = g_string_chunk_insert_const(names->text, scratch->str)};
    request.kind = page_of_request(names->options, request.method, host, path, scratch);
    /* Most pages are stored just as they are named, with a NUL after them. */
    request.page = span_equal(path, (Span){scratch->str, scratch->len}) ? path.data : scratch->str;
    request.page_id = page_hash(request.page);
    request.robots_txt = strcmp(page_path(request.page), "/robots.txt") == 0;
    return request;
}

static Request describe_stored(Names *names, Span stored)
{
    Span method, host, path;
    block_split_request(stored, &method, &host, &path);
    return describe(names, method, host, path);
}

static Request keep_page(Names *names, Request request)
{
    if (request.page == names->scratch->str)
        request.page = g_string_chunk_insert(names->text, request.page);
    return request;
}

Request names_describe(Names *names, Span method, Span host, Span path)
{
    return keep_page(names, describe(names, method, host, path));
}

uint64_t names_page_id(Names *names, Span request)
{
    return describe_stored(names, request).page_id;
}

static uint32_t add_to_crowd(Names *names, Span stored)
{
    Request request = describe_stored(names, stored);
    if (!request.robots_txt && census_is_rare(names->crowd, request.page_id)) {
        request.page = RARE_PAGE;
        request.page_id = page_hash(RARE_PAGE);
    }
    uint32_t variety = (uint32_t)(XXH3_64bits(stored.data, stored.length) >> (64 - VARIETY_BITS));
    uint32_t sort = g_str_hash(request.method) * (REQUEST_OTHER + 1) + request.kind;
    uint32_t number = dictionary_intern_tagged(&names->requests, span_of(request.page),
                                               sort << VARIETY_BITS | variety);
    request.page = names->requests.entries[number].data;
    if (number == names->described->len)
        g_array_append_val(names->described, request);
    return number;
}

uint32_t names_add_request(Names *names, Span request)
{
    if (names->crowd)
        return add_to_crowd(names, request);
    uint32_t number = dictionary_intern(&names->requests, request);
    if (number == names->described->len) {
        Request described =
            keep_page(names, describe_stored(names, names->requests.entries[number]));
        g_array_append_val(names->described, described);
    }
    return number;
}

uint32_t names_add_referrer(Names *names, Span referrer)
{
    uint32_t number = dictionary_intern(&names->referrers, referrer);
    if (number == names->referrer_texts->len) {
        const char *text = names->referrers.entries[number].data;
        g_ptr_array_add(names->referrer_texts, (char *)text);
        HostName host;
        referrer_host(text, &host);
        g_array_append_vals(names->referrer_hosts, &(uint64_t){page_hash(host.text)}, 1);
    }
    return number;
}

uint32_t names_add_agent(Names *names, Span agent)
{
    uint32_t number = dictionary_intern(&names->agents, agent);
    if (number == names->claims->len) {
        const char *text = names->agents.entries[number].data;
        Claim claim = {};
        robots_identify(text, &claim.robot);
        for (char **listed = names->options->bot_agents; *listed; listed++)
            claim.listed |= strcasestr(text, *listed) != nullptr;
        g_array_append_val(names->claims, claim);
    }
    return number;
}
