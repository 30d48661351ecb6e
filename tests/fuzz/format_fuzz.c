/* The input is a value for log.format, and then lines to read with it. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Settings *settings;
    if (!settings)
        settings = fuzz_settings("log.keep_query=id");
    Span rest = {(const char *)data, size};
    g_autofree char *format = fuzz_take_line(&rest);
    g_autoptr(GError) error = nullptr;
    if (!settings_check("log.format", format, &error)) {
        g_assert(error && *error->message);
        return 0;
    }
    ParseOptions options = settings->parse;
    options.format = format;
    g_autoptr(BatchParser) parser = batch_parser_new(&options, &(VisitorKey){{1}});
    fuzz_check_lines(parser, rest);
    return 0;
}
