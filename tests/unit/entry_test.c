#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/ingest/batch.h"
#include "daemon/ingest/json.h"

#define FRONT "192.0.2.7 - - [10/Oct/2000:13:55:36 -0700] "
#define COMBINED FRONT "\"GET /a HTTP/1.1\" 200 5 \"-\" \"b\""
#define ESCAPED FRONT "\\\"GET /a HTTP/1.1\\\" 200 5 \\\"-\\\" \\\"b\\\""
#define STAMP "2000-10-10T20:55:36.123456789Z "
#define SYSLOG "Oct 10 13:55:36 web nginx[7]: "
#define JSON_FRONT "{\"remote_addr\":\"192.0.2.7\",\"msec\":971211336.5,\"status\":200,"
#define JSON_LINE JSON_FRONT "\"uri\":\"/a\",\"size\":5,\"agent\":\"b\"}"
#define DOCKER(text)                                                                               \
    "{\"log\":\"" text "\",\"stream\":\"stdout\",\"time\":\"2000-10-10T20:55:36Z\"}"

/* Time, client, method, host, path, status, bytes, referrer and agent. */
#define HIT "971211336|192.0.2.7|GET||/a|200|5||b"

static const ParseOptions OPTIONS = {.format = "auto"};
static const VisitorKey KEY = {{1}};

static char *describe(const Entry *entry)
{
    if (entry->kind != ENTRY_HIT)
        return g_strdup(entry->kind == ENTRY_REJECTED ? reject_name(entry->reason) : "skipped");
    const Hit *hit = &entry->hit;
    return g_strdup_printf("%" G_GINT64_FORMAT "|%.*s|%.*s|%.*s|%.*s|%d|%d|%.*s|%.*s", hit->time,
                           (int)hit->client.length, hit->client.data, (int)hit->method.length,
                           hit->method.data, (int)hit->host.length, hit->host.data,
                           (int)hit->path.length, hit->path.data, hit->status, (int)hit->bytes,
                           (int)hit->referrer.length, hit->referrer.data, (int)hit->agent.length,
                           hit->agent.data);
}

/* What becomes of the last of the lines. */
static char *read_last(const char *text)
{
    g_autoptr(BatchParser) parser = batch_parser_new(&OPTIONS, &KEY);
    g_autofree char *padded = g_strdup_printf("%s%*s", text, BATCH_PADDING, "");
    const char *newline = strrchr(padded, '\n');
    const char *last = newline ? newline + 1 : padded;
    batch_parser_resume(parser, (Span){padded, last - padded});
    Entry entry = batch_parser_inspect(parser, (Span){last, padded + strlen(text) - last});
    return describe(&entry);
}

static void check(const char *text, const char *expected)
{
    g_autofree char *result = read_last(text);
    if (strcmp(result, expected) != 0)
        fail_msg("%.400s\ngave %s\nnot  %s", text, result, expected);
}

static void each_wrapper_leaves_the_same_hit(void **)
{
    static const char *const HEADERS[] = {
        "",
        SYSLOG,
        "<190>Oct  1 13:55:36 nginx: ",
        "<6>",
        "Oct 01 13:55:36.123456 web local7.info nginx: ",
        "2000-10-10T13:55:36.123456-07:00 web nginx: ",
        "2000-10-10T13:55:36-0700 web nginx[7]: ",
        "Tue 2000-10-10 13:55:36 PDT web nginx[7]: ",
        "<190>1 2000-10-10T20:55:36Z web nginx 7 - - \xef\xbb\xbf",
        "<190>1 - web nginx - id [a b=\"c\\\"] \"][d] ",
        "web-1  | ",
        "1st_web_1 | ",
        "\x1b[36mweb-1  | \x1b[0m",
        "\x1b[36mweb_1  |\x1b[0m ",
        STAMP,
        STAMP "stdout F ",
        "[pod/web-1/nginx] " STAMP,
        "web-1  | " STAMP SYSLOG,
        STAMP "stderr F <134>" SYSLOG,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(HEADERS); i++) {
        g_autofree char *text = g_strconcat(HEADERS[i], COMBINED "\r", nullptr);
        g_autofree char *json = g_strconcat(HEADERS[i], JSON_LINE, nullptr);
        g_autofree char *cut = g_strconcat(HEADERS[i], FRONT "\"GET /a HTTP/1.1\" 2", nullptr);
        check(text, HIT);
        check(json, HIT);
        check(cut, "bad_status");
    }
    check(DOCKER(ESCAPED "\\r\\n"), HIT);
    check(DOCKER("\\u003c134\\u003e" SYSLOG ESCAPED "\\n"), HIT);
    check("{\"log\":\"" ESCAPED, "bad_json");
}

static void a_line_that_is_split_anywhere_is_joined(void **)
{
    for (int cut = 0; cut <= (int)strlen(COMBINED); cut++) {
        g_autofree char *piece = g_strdup_printf(STAMP "stdout P %.*s", cut, COMBINED);
        g_autofree char *whole = g_strdup_printf(
            "%s\n" STAMP "stderr F notice\n" STAMP "stdout F %s", piece, &COMBINED[cut]);
        check(piece, "skipped");
        check(whole, HIT);
    }
    check(DOCKER("19") "\n" DOCKER("2.0.2.7 - ") "\n" DOCKER(
              "- [10/Oct/2000:13:55:36 -0700] \\\"GET /a\\\" 200 5 \\\"-\\\" \\\"b\\\"\\n"),
          HIT);
}

static void the_end_of_too_many_pieces_is_no_hit(void **)
{
    g_autoptr(GString) text = g_string_new("");
    for (int piece = 0; piece < 8; piece++)
        g_string_append_printf(text, STAMP "stdout P %16384d\n", piece);
    check(g_string_append(text, STAMP "stdout F " COMBINED)->str, "partial_line");
    check(g_string_append(text, "\n" STAMP "stdout F " COMBINED)->str, HIT);
}

static void messages_are_skipped(void **)
{
    static const char *const MESSAGES[] = {
        "2000/10/10 13:55:36 [error] 7#7: *1 open() failed, request: \"GET /a HTTP/1.1\"",
        "nginx: [emerg] bind() to 0.0.0.0:80 failed",
        "[Tue Oct 10 13:55:36.123456 2000] [core:notice] [pid 1] AH00094: Command line",
        "[Tue Oct 10 13:55:36 2000] [error] [client 192.0.2.7] File does not exist: /a",
        "AH00558: httpd: Could not reliably determine the server's name",
        "[NOTICE]   (1) : New worker (8) forked",
        "192.0.2.7:4711 [10/Oct/2000:13:55:36.123] front/1: SSL handshake failure",
        "time=\"2000-10-10T20:55:36Z\" level=info msg=\"Configuration loaded\"",
        "\x1b[90m2000-10-10T20:55:36Z\x1b[0m \x1b[32mINF\x1b[0m Starting provider",
        "2000/10/10 20:55:36.123\tINFO\tadmin endpoint started",
        "/docker-entrypoint.sh: Configuration complete; ready for start up",
        "#Software: Microsoft Internet Information Services 10.0",
        "-- Boot 1f2e3d --",
        "Oct 10 13:55:36 web sshd[9]: Accepted publickey for ann from 192.0.2.7",
        "db-1  | ready to accept connections",
        (STAMP "stdout F"),
        (DOCKER("\\n")),
        "{\"level\":\"info\",\"ts\":971211336.5,\"msg\":\"using config\",\"path\":\"/etc/a\"}",
        (JSON_FRONT
         "\"logger\":\"http.log.error\",\"msg\":\"refused\",\"request\":{\"uri\":\"/\"}}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(MESSAGES); i++)
        check(MESSAGES[i], "skipped");
}

static void an_access_line_that_is_cut_short_is_never_skipped(void **)
{
    static const char *const LINES[] = {COMBINED, JSON_LINE};
    for (size_t i = 0; i < G_N_ELEMENTS(LINES); i++) {
        for (int cut = strlen("192.0."); cut < (int)strlen(LINES[i]); cut++) {
            g_autofree char *text = g_strdup_printf(SYSLOG "%.*s", cut, LINES[i]);
            g_autofree char *wrapped = read_last(text);
            assert_string_not_equal(wrapped, "skipped");
            check(text + strlen(SYSLOG), wrapped);
        }
    }
    check("{\"level\":\"info\",\"message\":\"" ESCAPED "\"}", "unknown_format");
    check("level=info method=GET path=/a status=200", "unknown_format");
}

static void keys_are_found_in_any_order_and_spelling(void **)
{
    check("{ \"httpUserAgent\" : \"b\", \"upstream\": 0.1, 0.2, \"request\": \"GET /a?k=v\", "
          "\"none\":, \"body_bytes_sent\": \"5\", \"status\": 200 , \"referer\": null, "
          "\"time_local\": \"10/Oct/2000:13:55:36 -0700\", \"remote_addr\": \"192.0.2.7\" },",
          HIT);
    check("{\"@timestamp\":\"2000-10-10T20:55:36Z\",\"client.ip\":\"192.0.2.7\",\"http\":{"
          "\"response\":{\"status_code\":200,\"body\":{\"bytes\":5}}},\"url\":{\"path\":\"/a\"},"
          "\"upstream\":{\"status\":[502,{\"]\":1}]},\"user_agent\":{\"original\":\"b\"}}",
          HIT);
    check("{\"remote_addr\":\"\",\"x_forwarded_for\":\"192.0.2.7\",\"ts\":971211336,\"size\":5,"
          "\"status\":200,\"request_uri\":\"\",\"path\":\"/a\",\"agent\":\"b\"}",
          HIT);
}

static void each_server_gives_its_fields_and_no_secret(void **)
{
    static const char *const LINES[] = {
        "{\"level\":\"error\",\"ts\":971211336.25,\"logger\":\"http.log.access.log0\",\"request\":{"
        "\"remote_ip\":\"192.0.2.7\",\"method\":\"POST\",\"host\":\"A.example:443\",\"uri\":"
        "\"/a?secret\",\"headers\":{\"Cookie\":[\"secret\"],\"Authorization\":[\"secret\"],"
        "\"Referer\":[\"http://r/?secret\"],\"User-Agent\":[\"b\"]},\"tls\":{\"server_name\":"
        "\"c\"}},\"size\":5,\"status\":404,\"resp_headers\":{\"Status\":[\"200\"]}}",
        "{\"ClientAddr\":\"192.0.2.7:4711\",\"DownstreamContentSize\":5,\"DownstreamStatus\":404,"
        "\"OriginStatus\":200,\"RequestHost\":\"a.example\",\"RequestMethod\":\"POST\","
        "\"RequestPath\":\"/a?secret\",\"ServiceURL\":{\"Host\":\"c\"},\"StartUTC\":"
        "\"2000-10-10T20:55:36.1Z\",\"request_Cookie\":\"secret\",\"request_Referer\":"
        "\"http://r/"
        "\",\"request_User-Agent\":\"b\",\"msg\":\"\",\"time\":\"2000-10-10T20:55:39Z\"}",
        "{\"ClientIP\":\"192.0.2.7\",\"ClientRequestHost\":\"a.example\",\"ClientRequestMethod\":"
        "\"POST\",\"ClientRequestURI\":\"/a?secret\",\"ClientRequestReferer\":\"http://r/\","
        "\"ClientRequestUserAgent\":\"b\",\"Cookies\":{\"agent\":\"secret\"},\"EdgeEndTimestamp\":"
        "971211339000000000,\"EdgeResponseBytes\":5,\"EdgeResponseStatus\":404,"
        "\"EdgeStartTimestamp\":971211336000000000}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(LINES); i++)
        check(LINES[i], "971211336|192.0.2.7|POST|a.example|/a|404|5|http://r/|b");
}

static void escapes_are_undone(void **)
{
    check(JSON_FRONT "\"uri\":\"\\/\\u00e9\\xC3\\xA9\xff\\u0000\",\"agent\":"
                     "\"\\ud83d\\ude00 \\ud83d \\ude00 \\x22\\\"\\\\u0041\\q\\u12\"}",
          "971211336|192.0.2.7|GET||/éé\xff%00|200|0||😀 \uFFFD \uFFFD \"\"\\u0041\\q\\u12");
}

static void nesting_is_limited(void **)
{
    for (int depth = JSON_DEPTH_LIMIT; depth <= JSON_DEPTH_LIMIT + 1; depth++) {
        g_autofree char *opened = g_strnfill(depth - 1, '[');
        g_autofree char *closed = g_strnfill(depth - 1, ']');
        g_autofree char *text = g_strconcat("{\"a\":", opened, closed, ",", &JSON_LINE[1], nullptr);
        check(text, depth == JSON_DEPTH_LIMIT ? HIT : "bad_json");
    }
}

static void brackets_and_escapes_in_an_unknown_object_are_text(void **)
{
    for (int shift = 0; shift < 2 * SCAN_WIDTH; shift++) {
        g_autofree char *text = g_strdup_printf("{\"a\":{\"%*s\\\"}\\\\\":[\"\\\\\\\"]{\",{}]},%s",
                                                shift, "", &JSON_LINE[1]);
        check(text, HIT);
    }
}

static void more_keys_than_are_remembered_change_nothing(void **)
{
    g_autoptr(GString) text = g_string_new("{");
    for (int key = 0; key < 3000; key++)
        g_string_append_printf(text, "\"%d\":1,", key);
    check(g_string_append(text, &JSON_LINE[1])->str, HIT);
}

static void a_bar_in_json_is_no_wrapper(void **)
{
    check(JSON_FRONT "\"title\":\"Shop | Home\",\"uri\":\"/a\",\"size\":5,\"agent\":\"b\"}", HIT);
}

/* The parser has seen the same keys before, in the same place or in another object. */
static void earlier_json_lines_change_nothing(void **)
{
    static const char *const LINES[] = {
        JSON_LINE,
        JSON_FRONT "\"uri\": \"/b\",\"sizes\":5,\"agent\":\"c\",}",
        JSON_FRONT "\"request\":{\"uri\":\"/c\",\"size\":6,\"agent\":\"d\"}}",
        JSON_FRONT "\"uri\":\"/a\",\"a key that is too long to be remembered\":1,\"size\":7}",
        JSON_FRONT "\"request\":{\"uri\":\"/a\",\"a key that is too long to be remembered\":1,"
                   "\"size\":7}}",
    };
    g_autoptr(BatchParser) parser = batch_parser_new(&OPTIONS, &KEY);
    for (size_t turn = 0; turn < 2 * G_N_ELEMENTS(LINES); turn++) {
        const char *line = LINES[turn % G_N_ELEMENTS(LINES)];
        g_autofree char *padded = g_strdup_printf("%s%*s", line, BATCH_PADDING, "");
        for (size_t length = strlen(line); length > 0; length--) {
            Entry entry = batch_parser_inspect(parser, (Span){padded, length});
            g_autofree char *result = describe(&entry), *cut = g_strndup(line, length);
            check(cut, result);
        }
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wrapper_leaves_the_same_hit),
        cmocka_unit_test(a_line_that_is_split_anywhere_is_joined),
        cmocka_unit_test(the_end_of_too_many_pieces_is_no_hit),
        cmocka_unit_test(messages_are_skipped),
        cmocka_unit_test(an_access_line_that_is_cut_short_is_never_skipped),
        cmocka_unit_test(keys_are_found_in_any_order_and_spelling),
        cmocka_unit_test(each_server_gives_its_fields_and_no_secret),
        cmocka_unit_test(escapes_are_undone),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(brackets_and_escapes_in_an_unknown_object_are_text),
        cmocka_unit_test(more_keys_than_are_remembered_change_nothing),
        cmocka_unit_test(a_bar_in_json_is_no_wrapper),
        cmocka_unit_test(earlier_json_lines_change_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
