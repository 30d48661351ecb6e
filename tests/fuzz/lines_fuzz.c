/* The input is log text. Its length picks the settings. */
#include "tests/fuzz/fuzz.h"

static const char *const SETTINGS[] = {
    "history.timezone=UTC",
    "history.timezone=America/New_York\nlog.keep_query=id,q",
    "log.timezone=Europe/Paris\nlog.trusted_proxies=203.0.113.0/24,2001:db8::/32",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Making a parser costs far more than an input does. */
    static Settings *settings[G_N_ELEMENTS(SETTINGS)];
    static BatchParser *parsers[G_N_ELEMENTS(SETTINGS)];
    static const VisitorKey key = {{1}};
    size_t choice = size % G_N_ELEMENTS(SETTINGS);
    if (!parsers[choice]) {
        settings[choice] = fuzz_settings(SETTINGS[choice]);
        settings[choice]->parse.host = choice % 2 ? "example.org" : nullptr;
        parsers[choice] = batch_parser_new(&settings[choice]->parse, &key);
    }
    fuzz_check_lines(parsers[choice], (Span){(const char *)data, size});
    return 0;
}
