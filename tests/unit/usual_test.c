#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/ingest/batch.h"
#include "daemon/ingest/field.h"
#include "daemon/ingest/ordinary.h"
#include "daemon/ingest/secret.h"
#include "daemon/ingest/usual.h"

#define FRONT "192.0.2.7 - - [10/Oct/2000:13:55:36 -0700] "

constexpr int ROUNDS = 200000;
constexpr int TEXT_SIZE = 1024;

static const char *const LINES[] = {
    FRONT "\"GET /a HTTP/1.1\" 200 5 \"-\" \"Mozilla/5.0 (X11; Linux)\"",
    FRONT "\"POST /a/b?c=%20 HTTP/2.0\" 404 12345678 \"https://a.example/?q=x\" \"curl/8\" \"-\"",
    FRONT "\"HEAD /a/longer/path/than/one/step/of/a/scan HTTP/1.0\" 304 - \"http://a/b\" \"-\" 17",
    FRONT "\"GET /index.html HTTP/1.0\" 200 1024\r",
    "www.a-1.example:443 " FRONT "\"GET / HTTP/1.1\" 200 5 \"-\" \"b\"",
    "a.name.that.just.fits.in.example " FRONT "\"GET / HTTP/1.1\" 200 5",
};

static const char *const PIECES[] = {
    "\"",
    " ",
    "\n",
    "\r",
    "\t",
    "-",
    "0",
    "9",
    "/",
    "?",
    "#",
    "@",
    ":",
    ",",
    "%",
    ".",
    "h",
    "A",
    "\xe9",
    "] \"",
    "+",
    "[",
    "://",
    "\" \"",
    "%3Fq=",
    " HTTP/",
    "\" 500 1 ",
    ";sid=1",
    " \"1.2.3.4\"",
    "",
};

/* Puts up to three pieces into the text, or over a byte of it. */
static void damage(GString *text, GRand *random)
{
    for (int count = g_rand_int_range(random, 0, 4); count > 0; count--) {
        int place = g_rand_int_range(random, 0, (int)text->len + 1);
        g_string_erase(text, place, place < (int)text->len && g_rand_boolean(random));
        g_string_insert(text, place, PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))]);
    }
}

static void assert_same(Span left, Span right, const char *text)
{
    if (!span_equal(left, right))
        fail_msg("%.*s is not %.*s in %s", (int)left.length, left.data, (int)right.length,
                 right.data, text);
}

static void assert_same_hit(const Hit *quick, const Hit *full, const char *line)
{
    assert_int_equal(quick->time, full->time);
    assert_int_equal(quick->status, full->status);
    assert_int_equal(quick->bytes, full->bytes);
    assert_same(quick->client, full->client, line);
    assert_same(quick->method, full->method, line);
    assert_same(quick->host, full->host, line);
    assert_same(quick->path, full->path, line);
    assert_same(quick->referrer, full->referrer, line);
    assert_same(quick->agent, full->agent, line);
}

static int count_taken_lines(const ParseOptions *options)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(BatchParser) parser = batch_parser_new(options, &(VisitorKey){});
    UsualReader reader = usual_reader(options);
    int taken = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) line = g_string_new(LINES[round % G_N_ELEMENTS(LINES)]);
        damage(line, random);
        char text[TEXT_SIZE] = {};
        const char *end = g_stpcpy(g_stpcpy(g_stpcpy(text, line->str), "\n"), LINES[0]), *format;
        Hit hit;
        const char *newline = usual_read(&reader, text, end, &hit, &format);
        if (!newline)
            continue;
        taken++;
        assert_ptr_equal(newline, strchr(text, '\n'));
        Entry entry = batch_parser_inspect(parser, (Span){text, newline - text});
        assert_same(span_of(format), span_of(entry.kind == ENTRY_HIT ? entry.format : ""), text);
        assert_same_hit(&hit, &entry.hit, text);
    }
    return taken;
}

static void a_usual_line_gives_the_hit_that_the_full_parser_gives(void **)
{
    g_autoptr(GArray) proxies = g_array_new(false, false, sizeof(AddressRange));
    ParseOptions options = {.format = "auto", .trusted_proxies = proxies};
    assert_in_range(count_taken_lines(&options), ROUNDS / 4, ROUNDS);
    options = (ParseOptions){.format = "combined", .trusted_proxies = proxies, .host = "a.example"};
    assert_in_range(count_taken_lines(&options), ROUNDS / 6, ROUNDS);
}

static void other_settings_leave_every_line_to_the_full_parser(void **)
{
    assert_int_equal(count_taken_lines(&(ParseOptions){.format = "haproxy"}), 0);
    ParseOptions options = {.format = "auto", .keep_query = (char *[]){"c", nullptr}};
    assert_int_equal(count_taken_lines(&options), 0);
}

static void an_ordinary_url_needs_no_cleaning(void **)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int requests = 0, referrers = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) field = g_string_new(
            round % 2 ? "GET /a/path/longer/than/a/scan/step HTTP/1.1" : "https://a.example/b?c");
        damage(field, random);
        char bytes[TEXT_SIZE] = {}, room[TEXT_SIZE] = {}, *scratch = room;
        Span text = {bytes, g_stpcpy(bytes, field->str) - bytes}, method, path, referrer;
        if (ordinary_request(text, &method, &path)) {
            Span full_method, full_path;
            field_request(text, &full_method, &full_path);
            assert_same(method, full_method, bytes);
            assert_same(path, secret_cut_parameters(full_path), bytes);
            requests++;
        }
        if (ordinary_referrer(text, &referrer)) {
            assert_same(referrer, secret_free_referrer(text, &scratch), bytes);
            referrers++;
        }
    }
    assert_in_range(MIN(requests, referrers), ROUNDS / 8, ROUNDS);
}

static void an_ordinary_host_needs_no_cleaning(void **)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int taken = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) field =
            g_string_new(round % 2 ? "a.name.that.just.fits.in.example" : "a-1.example:443");
        damage(field, random);
        char bytes[TEXT_SIZE] = {}, room[FIELD_HOST_LIMIT];
        const char *end = g_stpcpy(bytes, field->str);
        Span host;
        if (ordinary_host(bytes, &host) != end)
            continue;
        assert_same(host, field_host(span_of(bytes), room), bytes);
        taken++;
    }
    assert_in_range(taken, ROUNDS / 8, ROUNDS);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_usual_line_gives_the_hit_that_the_full_parser_gives),
        cmocka_unit_test(other_settings_leave_every_line_to_the_full_parser),
        cmocka_unit_test(an_ordinary_url_needs_no_cleaning),
        cmocka_unit_test(an_ordinary_host_needs_no_cleaning),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
