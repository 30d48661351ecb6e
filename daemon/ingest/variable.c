#include "daemon/ingest/variable.h"

#include <glib.h>

/* For each field, the best name first. */
static const char *const NAMES[FIELD_COUNT] = {
    [FIELD_CLIENT] = "remote_addr c_ip client_ip clientip remote_ip clienthost clientaddr "
                     "remote_host realip_remote_addr client ip",
    [FIELD_FORWARDED] = "http_x_forwarded_for x_forwarded_for cs(x_forwarded_for) "
                        "proxy_add_x_forwarded_for forwarded_for xff http_cf_connecting_ip "
                        "http_true_client_ip http_x_real_ip x_real_ip proxy_protocol_addr",
    [FIELD_HOST] = "x_host_header host http_host cs_host cs(host) requesthost clientrequesthost "
                   "vhost server_name",
    [FIELD_TIME] = "time_iso8601 time_local msec startutc startlocal edgestarttimestamp ts "
                   "timestamp @timestamp time",
    [FIELD_DATE] = "date",
    [FIELD_REQUEST] = "request",
    [FIELD_METHOD] = "request_method cs_method requestmethod clientrequestmethod method",
    [FIELD_TARGET] = "request_uri cs_uri_stem cs_uri requestpath clientrequesturi uri "
                     "document_uri clientrequestpath url path",
    [FIELD_QUERY] = "args query_string cs_uri_query query",
    [FIELD_STATUS] = "status sc_status downstreamstatus edgeresponsestatus status_code "
                     "response_status",
    [FIELD_BYTES] = "body_bytes_sent bytes_sent sc_bytes downstreamcontentsize edgeresponsebytes "
                    "size bytes",
    [FIELD_REFERRER] = "http_referer http_referrer cs(referer) cs(referrer) request_referer "
                       "clientrequestreferer referer referrer",
    [FIELD_AGENT] = "http_user_agent cs(user_agent) request_user_agent clientrequestuseragent "
                    "user_agent useragent agent",
};

static bool is_named(Span name, const char *known, size_t length)
{
    if (name.length != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((name.data[i] == '-' ? '_' : g_ascii_tolower(name.data[i])) != known[i])
            return false;
    return true;
}

Variable variable_find(Span name)
{
    for (Field field = FIELD_NONE + 1; field < FIELD_COUNT; field++) {
        unsigned rank = 0;
        for (const char *known = NAMES[field]; *known; rank++) {
            size_t length = strcspn(known, " ");
            if (is_named(name, known, length))
                return (Variable){field, rank};
            known += length + (known[length] == ' ');
        }
    }
    return (Variable){FIELD_NONE, 0};
}
