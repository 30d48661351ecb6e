/* The input is log text. Its length picks the settings. */
#include "tests/fuzz/fuzz.h"

static const char *const SETTINGS[] = {
    "history.timezone=UTC",
    "history.timezone=America/New_York\nlog.keep_query=id,q",
    "log.timezone=Europe/Paris\nlog.trusted_proxies=203.0.113.0/24,2001:db8::/32",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Settings *settings[G_N_ELEMENTS(SETTINGS)];
    size_t choice = size % G_N_ELEMENTS(SETTINGS);
    if (!settings[choice])
        settings[choice] = fuzz_settings(SETTINGS[choice]);
    ParseOptions options = settings[choice]->parse;
    options.host = size % 2 ? "example.org" : NULL;
    fuzz_check_lines(&options, (Span){(const char *)data, size});
    return 0;
}
