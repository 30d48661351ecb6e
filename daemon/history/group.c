#include "daemon/history/group.h"

#include "store/dictionary.h"
#include "store/id_map.h"
#include "store/sequences.h"

constexpr int TEXT_CHUNK = 16384;

struct GroupBuilder {
    DayTotals totals;
    IdMap page_numbers;
    GPtrArray *pages;
    GStringChunk *text;
    Dictionary sequences; /* each is the bytes of its page numbers */
    GArray *sessions;     /* per sequence */
    GArray *steps;        /* of the session at hand */
    Packer *packer;
};

GroupBuilder *group_builder_new()
{
    GroupBuilder *builder = g_new0(GroupBuilder, 1);
    id_map_init(&builder->page_numbers);
    builder->pages = g_ptr_array_new();
    builder->text = g_string_chunk_new(TEXT_CHUNK);
    dictionary_init(&builder->sequences);
    builder->sessions = g_array_new(false, true, sizeof(uint32_t));
    builder->steps = g_array_new(false, false, sizeof(uint32_t));
    builder->packer = packer_new();
    return builder;
}

void group_builder_free(GroupBuilder *builder)
{
    id_map_destroy(&builder->page_numbers);
    g_ptr_array_unref(builder->pages);
    g_string_chunk_free(builder->text);
    dictionary_destroy(&builder->sequences);
    g_array_unref(builder->sessions);
    g_array_unref(builder->steps);
    packer_free(builder->packer);
    g_free(builder);
}

static uint32_t page_number(GroupBuilder *builder, const Request *request)
{
    uint32_t number = id_map_intern(&builder->page_numbers, request->page_id);
    if (number == builder->pages->len)
        g_ptr_array_add(builder->pages, g_string_chunk_insert(builder->text, request->page));
    return number;
}

/* A session's sequence is its pages, with immediate repeats collapsed. */
static void add_sequence(GroupBuilder *builder, const Session *session)
{
    if (builder->steps->len < session->page_views)
        g_array_set_size(builder->steps, (guint)session->page_views);
    uint32_t *steps = (uint32_t *)builder->steps->data;
    size_t length = 0;
    for (size_t i = 0; i < session->page_views; i++) {
        uint32_t page = page_number(builder, session_viewed(session, i));
        if (length == 0 || steps[length - 1] != page)
            steps[length++] = page;
    }
    uint32_t number =
        dictionary_intern(&builder->sequences, (Span){(const char *)steps, length * sizeof *steps});
    if (number == builder->sessions->len)
        g_array_set_size(builder->sessions, number + 1);
    g_array_index(builder->sessions, uint32_t, number)++;
}

void group_builder_add(GroupBuilder *builder, const Session *session)
{
    DayTotals *totals = &builder->totals;
    totals->hits += (int64_t)session->hit_count;
    totals->page_views += (int64_t)session->page_views;
    for (size_t i = 0; session->errors > 0 && i < session->hit_count; i++) {
        totals->errors_4xx += session->hits[i].status / 100 == 4;
        totals->errors_5xx += session->hits[i].status / 100 == 5;
    }
    if (session->bot) {
        totals->bot_sessions++;
    } else if (session->page_views > 0) {
        totals->sessions++;
        add_sequence(builder, session);
    }
}

static GBytes *encode(const GroupBuilder *builder)
{
    const Dictionary *sequences = &builder->sequences;
    g_autofree uint32_t *offsets = g_new0(uint32_t, (size_t)sequences->count + 1);
    for (uint32_t i = 0; i < sequences->count; i++)
        offsets[i + 1] = offsets[i] + (uint32_t)(sequences->entries[i].length / sizeof(uint32_t));
    g_autofree uint32_t *steps = g_new(uint32_t, offsets[sequences->count]);
    for (uint32_t i = 0; i < sequences->count; i++)
        memcpy(steps + offsets[i], sequences->entries[i].data, sequences->entries[i].length);
    return sequences_encode(builder->packer,
                            &(Sequences){.page_count = builder->pages->len,
                                         .pages = (const char **)builder->pages->pdata,
                                         .count = sequences->count,
                                         .sessions = (uint32_t *)builder->sessions->data,
                                         .offsets = offsets,
                                         .steps = steps});
}

GBytes *group_builder_finish(GroupBuilder *builder, DayTotals *totals)
{
    GBytes *sequences = builder->totals.sessions > 0 ? encode(builder) : nullptr;
    *totals = builder->totals;
    builder->totals = (DayTotals){};
    id_map_clear(&builder->page_numbers);
    g_ptr_array_set_size(builder->pages, 0);
    g_string_chunk_clear(builder->text);
    dictionary_clear(&builder->sequences);
    g_array_set_size(builder->sessions, 0);
    return sequences;
}
