#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/ingest/line.h"
#include "daemon/ingest/scan.h"

constexpr int LIMIT = 1024;
#define TIME "[10/Oct/2000:13:55:36 -0700]"
#define FRONT "192.0.2.7 - - " TIME " "
#define BACK " " TIME " \"GET /a HTTP/1.1\" 200 5"
#define ASKED FRONT "\"GET /a HTTP/1.1\" 200 5"

static const ParseOptions AUTOMATIC = {.format = "auto"};

typedef struct {
    const char *text;
    const char *expected;
} Case;

typedef enum {
    PART_FORMAT,
    PART_TIME,
    PART_CLIENT,
    PART_REQUEST,
    PART_ANSWER,
    PART_REFERRER,
    PART_AGENT,
    PART_COUNT,
} Part;

static char *text_of(Span span)
{
    assert_null(memchr(span.data, '\0', span.length));
    return g_strndup(span.data, span.length);
}

/* The Parts of the hit, or the reject's name in place of each. */
static GStrv parse(LineParser *parser, Span text, char padding)
{
    g_autofree char *padded = g_malloc(text.length + SCAN_WIDTH);
    memset(mempcpy(padded, text.data, text.length), padding, SCAN_WIDTH);
    bool plain = !memchr(padded, '\\', text.length) && !memchr(padded, '\0', text.length);
    Hit hit;
    RejectReason reason;
    const Format *format = line_parse(parser, (Span){padded, text.length}, plain, &hit, &reason);

    GStrv parts = g_new0(char *, PART_COUNT + 1);
    if (!format) {
        for (int i = 0; i < PART_COUNT; i++)
            parts[i] = g_strdup(reject_name(reason));
        return parts;
    }
    g_autofree char *method = text_of(hit.method), *path = text_of(hit.path);
    parts[PART_FORMAT] = g_strdup(format->name);
    parts[PART_TIME] = g_strdup_printf("%" G_GINT64_FORMAT, hit.time);
    parts[PART_CLIENT] = text_of(hit.client);
    parts[PART_REQUEST] = g_strconcat(method, "|", path, nullptr);
    parts[PART_ANSWER] = g_strdup_printf("%d %" G_GUINT64_FORMAT, hit.status, hit.bytes);
    parts[PART_REFERRER] = text_of(hit.referrer);
    parts[PART_AGENT] = text_of(hit.agent);
    return parts;
}

/* `cases` ends with an empty one. */
static void check(const char *format, const char *before, const char *after, Part part,
                  const Case *cases)
{
    ParseOptions options = {.format = (char *)format};
    g_autoptr(LineParser) parser = line_parser_new(&options, LIMIT);
    for (; cases->text; cases++) {
        g_autofree char *line = g_strconcat(before, cases->text, after, nullptr);
        g_auto(GStrv) parts = parse(parser, span_of(line), '\n');
        if (strcmp(parts[part], cases->expected) != 0)
            fail_msg("%s gave <%s>, not <%s>", line, parts[part], cases->expected);
    }
}

static void a_combined_line_gives_every_field(void **)
{
    g_autoptr(LineParser) parser = line_parser_new(&AUTOMATIC, LIMIT);
    g_auto(GStrv) parts = parse(parser, span_of(ASKED " \"http://b/\" \"c/1 (d)\""), '\n');
    g_autofree char *all = g_strjoinv(";", parts);
    assert_string_equal(all, "combined;971211336;192.0.2.7;GET|/a;200 5;http://b/;c/1 (d)");
}

static void the_client_loses_port_brackets_and_zone(void **)
{
    const Case cases[] = {
        {"192.0.2.7:51234", "192.0.2.7"},
        {"[2001:db8::1]:443", "2001:db8::1"},
        {"[2001:db8::1]", "2001:db8::1"},
        {"2001:db8::1", "2001:db8::1"},
        {"::1", "::1"},
        {"::ffff:192.0.2.7", "::ffff:192.0.2.7"},
        {"fe80::1%eth0", "fe80::1"},
        {"[fe80::1%25eth0]:80", "fe80::1"},
        {"a-rather-long-name.example.net:80", "a-rather-long-name.example.net"},
        {"-", "-"},
        {"unix:", "unix"},
        {"10.0.0.1, 10.0.0.2, 192.0.2.7", "192.0.2.7"},
        {"10.0.0.1,192.0.2.7:80", "192.0.2.7"},
        {},
    };
    check("auto", "", " - -" BACK, PART_CLIENT, cases);
}

static void any_user_name_is_skipped_but_no_other_field(void **)
{
    const Case cases[] = {
        {"h - ann", "h"},
        {"h ident ann", "h"},
        {"h - ann b. lee", "h"},
        {"h - \"\"", "h"},
        {"h - a [1] \\\"b", "h"},
        {"h -", "h"},
        {"www.example.org:443 192.0.2.7 - -", "192.0.2.7"},
        {"Oct 10 13:55:36 web nginx: 192.0.2.7 - -", "unknown_format"},
        {},
    };
    check("auto", "", BACK, PART_CLIENT, cases);
}

static void time_stamps_are_read_in_each_spelling(void **)
{
    const Case cases[] = {
        {"10/Oct/2000:20:55:36 +0000", "971211336"},
        {"10/Oct/2000:20:55:37 +0000", "971211337"},
        {"10/Oct/2000:20:55:37 +0100", "971207737"},
        {"11/OCT/2000:02:40:36 +0545", "971211336"},
        {"10/oct/2000:17:25:36 -03:30", "971211336"},
        {"9/Oct/2000 20:55:36 GMT", "971124936"},
        {"2000-10-10T20:55:36Z", "971211336"},
        {"2000-10-10T22:55:36.999999999+02:00", "971211336"},
        {"2000-10-10 22:55:36,5 +02", "971211336"},
        {"29/Feb/2000:00:00:00 +0000", "951782400"},
        {"31/Dec/2016:23:59:60 +0000", "1483228799"},
        {"01/Jan/1970:00:00:00 +0000", "0"},
        {"31/Dec/9999:23:59:59 +0000", "253402300799"},
        {},
    };
    check("auto", "h - - [", "] \"GET /\" 200 5", PART_TIME, cases);
}

static void impossible_time_stamps_are_rejected(void **)
{
    const Case cases[] = {
        {"10/Oct/2000:24:00:00 +0000", "bad_time"},
        {"10/Oct/2000:20:60:00 +0000", "bad_time"},
        {"10/Oct/2000:20:0::00 +0000", "bad_time"},
        {"10/Oct/2000:20;00:00 +0000", "bad_time"},
        {"10/Oct/2000:20:00:00 +2500", "bad_time"},
        {"29/Feb/2100:00:00:00 +0000", "bad_time"},
        {"10/Okt/2000:20:55:36 +0000", "bad_time"},
        {"01/Jan/1970:00:00:00 +0100", "bad_time"},
        {"31/Dec/9999:23:59:59 -0100", "bad_time"},
        {"yesterday", "bad_time"},
        {"", "bad_time"},
        {},
    };
    check("auto", "h - - [", "] \"GET /\" 200 5", PART_TIME, cases);
}

static void the_request_gives_a_method_and_a_bare_path(void **)
{
    const Case cases[] = {
        {"POST /a?token=1 2#b HTTP/2.0", "POST|/a"},
        {"GET /a#b HTTP/1.1", "GET|/a"},
        {"GET /a b  c HTTP/1.0", "GET|/a b  c"},
        {"GET  /a  http/1.0", "GET|/a"},
        {"GET 155.gif", "GET|155.gif"},
        {"GET HTTP/1.0", "GET|"},
        {"OPTIONS * HTTP/1.0", "OPTIONS|*"},
        {"GET http://ann:pw@other.example:80/a/b?c HTTP/1.1", "GET|/a/b"},
        {"GET https://other.example?a=/b HTTP/1.1", "GET|/"},
        {"GET //a/b HTTP/1.1", "GET|//a/b"},
        {"CONNECT other.example:443 HTTP/1.1", "CONNECT|"},
        {"GET /a\\\" 404 1 \\\"b HTTP/1.1", "GET|/a\" 404 1 \"b"},
        {"GET /a\\x22b\\x5C HTTP/1.1", "GET|/a\"b\\"},
        {"GET /a\\\\", "GET|/a\\"},
        {"GET /a\"b\" c HTTP/1.0", "GET|/a\"b\" c"},
        {"GET /caf\\xe9\xe9\\x00\\q HTTP/1.1", "GET|/caf\xe9\xe9%00\\q"},
        {"GET /a198.51.100.1 - ann " TIME " \"GET /b HTTP/1.1", "|"},
        {"\\x16\\x03\\x01 \\x00\\xfc", "|"},
        {"-", "|"},
        {"", "|"},
        {"help", "|"},
        {},
    };
    check("auto", FRONT "\"", "\" 200 5", PART_REQUEST, cases);
    check("auto", FRONT "\"", "\" 200 5 \"-\" \"-\"", PART_REQUEST, cases);
}

static void status_and_size_are_numbers(void **)
{
    const Case cases[] = {
        {"\"-\" 408 -", "408 0"},
        {"\"GET /\" 206 5000000000", "206 5000000000"},
        {"\"GET index.html 302 17", "302 17"},
        {"\"GET /\" 2000 5", "bad_status"},
        {"\"GET /\" - 5 \"-\" \"-\" 200 5", "bad_status"},
        {"\"GET /\" 200 5k", "bad_bytes"},
        {"\"GET /\" 200 99999999999999999999", "bad_bytes"},
        {},
    };
    check("auto", FRONT, "", PART_ANSWER, cases);
}

static void the_referrer_loses_query_fragment_and_user(void **)
{
    const Case cases[] = {
        {"-", ""},
        {"", ""},
        {"https://b.example/p?q=ann@example.org", "https://b.example/p"},
        {"https://b.example/p#top", "https://b.example/p"},
        {"https://ann:p@w@b.example/p?q", "https://b.example/p"},
        {"ann@b.example/p", "b.example/p"},
        {"https://b.example/p;v=2;JSESSIONID=7F/x", "https://b.example/p;v=2"},
        {"https://b.example/p;side=left;sessions", "https://b.example/p;side=left;sessions"},
        {"https://b.example/p%3Fq%3Dann", "https://b.example/p"},
        {"https://b.example/Why%3F_A_story", "https://b.example/Why%3F_A_story"},
        {"192.0.2.7, 10.0.0.1", ""},
        {"https://b.example/@blog?q", "https://b.example/@blog"},
        {"https://ann@b.example/\\xff", "https://b.example/\xff"},
        {},
    };
    check("auto", ASKED " \"", "\" \"-\"", PART_REFERRER, cases);
}

static void the_agent_is_unescaped_and_may_be_followed(void **)
{
    const Case cases[] = {
        {"\"\"", "-"},
        {"\"a \\\"b\\\" c\"", "a \"b\" c"},
        {"\"a \\x22b\\x22 c\"", "a \"b\" c"},
        {"\"\"a\"\"", "\"a\""},
        {"\"a\" \"198.51.100.1\" 0.012", "a"},
        {"\"a\"\trt=0.012", "a"},
        {},
    };
    check("auto", ASKED " \"-\" ", "", PART_AGENT, cases);
}

static void a_broken_line_names_the_field_where_it_broke(void **)
{
    const Case cases[] = {
        {"hello", "unknown_format"},
        {"2000/10/10 13:55:36 [error] 7#7: *1 open() \"/a\" failed", "unknown_format"},
        {"192.0.2.7 - - [10/Oct/20", "bad_time"},
        {"192.0.2.7 - - " TIME, "bad_request"},
        {FRONT "\"GET /a HT", "bad_request"},
        {FRONT "\"GET /a\"", "bad_status"},
        {FRONT "\"GET /a\" 200", "bad_bytes"},
        {ASKED " \"http://b", "bad_referrer"},
        {ASKED " \"-\" \"Moz", "bad_agent"},
        {ASKED " \"-\" \"Moz" ASKED " \"-\" \"-\"", "bad_agent"},
        {},
    };
    check("auto", "", "", PART_FORMAT, cases);
}

static void a_named_format_excludes_the_other(void **)
{
    const char *combined = ASKED " \"-\" \"-\"";
    check("auto", "", "", PART_FORMAT,
          (Case[]){{ASKED, "common"}, {combined, "combined"}, {ASKED " 1042", "common"}, {}});
    check("common", "", "", PART_FORMAT,
          (Case[]){{ASKED, "common"}, {combined, "extra_fields"}, {}});
    check("Combined", "", "", PART_FORMAT,
          (Case[]){{ASKED, "bad_referrer"}, {combined, "combined"}, {}});

    g_autoptr(GError) error = nullptr;
    assert_true(format_check("Combined", nullptr));
    assert_false(format_check("w3c", &error));
    assert_true(g_str_has_prefix(error->message, "it must be auto, combined, common, haproxy"));
}

static GString *damaged_line(GRand *random)
{
    static const char bytes[] = "\"\\ []-:,?#@/x019\0\xff";
    GString *line = g_string_new(g_rand_boolean(random) ? ASKED : ASKED " \"http://u@b/?q\" \"c\"");
    for (int edits = g_rand_int_range(random, 0, 4); edits > 0; edits--) {
        g_string_erase(line, g_rand_int_range(random, 0, line->len), g_rand_boolean(random));
        g_string_insert_c(line, g_rand_int_range(random, 0, line->len),
                          bytes[g_rand_int_range(random, 0, sizeof bytes - 1)]);
    }
    return g_string_truncate(line, g_rand_int_range(random, 1, 4 * line->len));
}

static void neither_earlier_lines_nor_later_bytes_change_a_result(void **)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(LineParser) used = line_parser_new(&AUTOMATIC, LIMIT);
    g_autoptr(LineParser) fresh = nullptr;
    for (int round = 0; round < 30000; round++) {
        g_autoptr(GString) line = damaged_line(random);
        if (round % 50 == 0) {
            line_parser_free(fresh);
            fresh = line_parser_new(&AUTOMATIC, LIMIT);
        }
        Span text = {line->str, line->len};
        g_auto(GStrv) expected = parse(fresh, text, '\n');
        g_auto(GStrv) parts = parse(used, text, "\" 1/-]"[round % 6]);
        for (int i = 0; i < PART_COUNT; i++)
            assert_string_equal(parts[i], expected[i]);
        assert_null(strpbrk(parts[PART_REQUEST], "?#"));
        assert_null(strpbrk(parts[PART_REFERRER], "?#"));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_combined_line_gives_every_field),
        cmocka_unit_test(the_client_loses_port_brackets_and_zone),
        cmocka_unit_test(any_user_name_is_skipped_but_no_other_field),
        cmocka_unit_test(time_stamps_are_read_in_each_spelling),
        cmocka_unit_test(impossible_time_stamps_are_rejected),
        cmocka_unit_test(the_request_gives_a_method_and_a_bare_path),
        cmocka_unit_test(status_and_size_are_numbers),
        cmocka_unit_test(the_referrer_loses_query_fragment_and_user),
        cmocka_unit_test(the_agent_is_unescaped_and_may_be_followed),
        cmocka_unit_test(a_broken_line_names_the_field_where_it_broke),
        cmocka_unit_test(a_named_format_excludes_the_other),
        cmocka_unit_test(neither_earlier_lines_nor_later_bytes_change_a_result),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
