#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/ingest/batch.h"

#define FRONT "192.0.2.7 - - [10/Oct/2000:13:55:36 -0700] "
#define COMMON FRONT "\"GET /a HTTP/1.1\" 200 5"
#define COMBINED COMMON " \"-\" \"b\""
#define BOM "\xef\xbb\xbf"
#define BYTES(literal) ((Span){literal, sizeof(literal) - 1})

static const ParseOptions OPTIONS = {.format = "auto"};
static const VisitorKey KEY = {{1}};

static Batch *parse(Span text)
{
    g_autoptr(BatchParser) parser = batch_parser_new(&OPTIONS, &KEY);
    g_autofree char *padded = g_malloc0(text.length + BATCH_PADDING);
    batch_parser_feed(parser, memcpy(padded, text.data, text.length), text.length);
    return batch_parser_finish(parser);
}

static int64_t count_rejected(const Batch *batch)
{
    int64_t total = 0;
    for (int reason = 0; reason < REJECT_REASON_COUNT; reason++)
        total += batch->rejected[reason];
    return total;
}

static void check_same_hits(Span text, Span clean, int64_t rejected)
{
    g_autoptr(Batch) batch = parse(text);
    g_autoptr(Batch) expected = parse(clean);
    assert_int_equal(count_rejected(batch), rejected);
    assert_int_equal(batch->parsed, expected->parsed);
    assert_true(g_bytes_equal(batch->block->data, expected->block->data));
}

static void an_untidy_file_gives_the_block_of_a_clean_one(void **)
{
    check_same_hits(BYTES(BOM COMMON "\r\n\r\n \t\n  " COMBINED " \r\n" BOM COMMON),
                    BYTES(COMMON "\n" COMBINED "\n" COMMON "\n"), 0);
}

static void nuls_left_by_a_crash_cost_only_the_broken_line(void **)
{
    check_same_hits(BYTES("\0\0\0" COMMON "\n" FRONT "\"GE\0\0" COMBINED "\n\0\0"),
                    BYTES(COMMON "\n" COMBINED), 1);
}

static void a_nul_within_a_field_is_stored_as_an_escape(void **)
{
    check_same_hits(BYTES(FRONT "\"GET /\0\" 200 5 \"\\x00\" \"\0\""),
                    BYTES(FRONT "\"GET /%00\" 200 5 \"%00\" \"%00\""), 0);
}

static void rejects_are_counted_with_their_first_example(void **)
{
    g_autoptr(Batch) batch =
        parse(BYTES("Access log\n" COMBINED "\n1 2 3\n" COMMON "\n" COMMON "k\n"));
    assert_int_equal(batch->parsed, 2);
    assert_string_equal(batch->format, "common");
    assert_int_equal(batch->rejected[REJECT_UNKNOWN_FORMAT], 2);
    assert_int_equal(batch->rejected[REJECT_BAD_BYTES], 1);
    assert_string_equal(batch->examples[REJECT_UNKNOWN_FORMAT], "x x");
}

static void a_line_past_the_limit_is_skipped_whole(void **)
{
    for (size_t excess = 0; excess <= 1; excess++) {
        g_autoptr(GString) text = g_string_new(COMMON " \"@");
        while (text->len < LINE_LIMIT + excess - strlen("\" \"b\""))
            g_string_append_c(text, '\0');
        g_string_append(text, "\" \"b\"\n" COMMON);
        g_autoptr(Batch) batch = parse((Span){text->str, text->len});
        assert_int_equal(batch->rejected[REJECT_TOO_LONG], excess);
        assert_int_equal(batch->parsed, 2 - excess);
    }
}

static void each_batch_starts_from_nothing(void **)
{
    static const char text[sizeof COMMON + BATCH_PADDING] = COMMON;
    g_autoptr(BatchParser) parser = batch_parser_new(&OPTIONS, &KEY);
    batch_parser_feed(parser, text, strlen(text));
    batch_parser_skip_long_line(parser, span_of("192.0.2.7 - ann"));
    g_autoptr(Batch) first = batch_parser_finish(parser);
    assert_int_equal(first->block->hit_count, 1);
    assert_string_equal(first->examples[REJECT_TOO_LONG], "#.#.#.# - x");

    g_autoptr(Batch) second = batch_parser_finish(parser);
    assert_int_equal(second->parsed + count_rejected(second), 0);
    assert_null(second->block);
    assert_null(second->format);
    assert_null(second->examples[REJECT_TOO_LONG]);
}

static void every_odd_calgary_line_with_a_time_and_status_is_a_hit(void **)
{
    g_autofree char *text = nullptr;
    size_t length;
    if (!g_file_get_contents("../shared/data/logs/calgary-odd-lines.log", &text, &length,
                             nullptr)) {
        print_message("../shared/data is absent\n");
        skip();
    }
    g_autoptr(Batch) batch = parse((Span){text, length});
    assert_int_equal(batch->parsed, 2129);
    assert_int_equal(count_rejected(batch), 3754 - 2129);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untidy_file_gives_the_block_of_a_clean_one),
        cmocka_unit_test(nuls_left_by_a_crash_cost_only_the_broken_line),
        cmocka_unit_test(a_nul_within_a_field_is_stored_as_an_escape),
        cmocka_unit_test(rejects_are_counted_with_their_first_example),
        cmocka_unit_test(a_line_past_the_limit_is_skipped_whole),
        cmocka_unit_test(each_batch_starts_from_nothing),
        cmocka_unit_test(every_odd_calgary_line_with_a_time_and_status_is_a_hit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
