#include "daemon/commands/export_table.h"

#include <math.h>

/* With a target only the first two are written, since the others would give its class away. */
static const Column DESCRIPTION[] = {
    [EXPORT_DAY] = {"day", COLUMN_DAY, "The session's day."},
    [EXPORT_VISITOR] = {"visitor", COLUMN_INTEGER, "Counts visitors as they first appear."},
    {"start", COLUMN_TIME, "The time of the first hit."},
    {"seconds", COLUMN_INTEGER, "From the first hit to the last."},
    {"hit_count", COLUMN_INTEGER, "Its hits."},
    {"page_view_count", COLUMN_INTEGER, "Its page views."},
    {"entry_page", COLUMN_TEXT, "The first page viewed, or null."},
    {"exit_page", COLUMN_TEXT, "The last page viewed, or null."},
    {"network", COLUMN_TEXT, "The client's /24 or /48."},
    {"agent", COLUMN_TEXT, "Its user agent."},
    {"declared", COLUMN_BOOLEAN, "Whether the agent or the settings declare a robot."},
};

/* The last column when there is no target: whether the history counts the session as a robot's. */
static const char *const KINDS[] = {"human", "bot", nullptr};

/* The description, the features, and the class. */
struct ExportTable {
    const Target *target;
    size_t described, feature_count;
    const Feature *features[FEATURE_COUNT];
    char **value_names[FEATURE_COUNT]; /* nullptr for a numeric feature */
    Column columns[G_N_ELEMENTS(DESCRIPTION) + FEATURE_COUNT + 2];
};

static const Target SEES_EVERYTHING = {.name = "sessions", .classes = KINDS};

static char **name_values(const Feature *feature)
{
    if (feature->value_count == 0)
        return nullptr;
    char **names = g_new0(char *, feature->value_count + 1);
    for (uint32_t value = 0; value < feature->value_count; value++)
        names[value] = feature_value_name(feature, value);
    return names;
}

ExportTable *export_table_new(const Target *target)
{
    ExportTable *table = g_new0(ExportTable, 1);
    table->target = target ? target : &SEES_EVERYTHING;
    table->described = target ? EXPORT_VISITOR + 1 : G_N_ELEMENTS(DESCRIPTION);
    table->feature_count = target_features(table->target, table->features);
    Column *column = mempcpy(table->columns, DESCRIPTION, table->described * sizeof *column);
    for (size_t i = 0; i < table->feature_count; i++) {
        const Feature *feature = table->features[i];
        table->value_names[i] = name_values(feature);
        *column++ = (Column){.name = feature->name,
                             .type = feature->value_count ? COLUMN_TEXT : COLUMN_REAL};
    }
    *column = (Column){.name = "class", .type = COLUMN_TEXT};
    return table;
}

void export_table_free(ExportTable *table)
{
    for (size_t i = 0; i < table->feature_count; i++)
        g_strfreev(table->value_names[i]);
    g_free(table);
}

static void describe(const Session *session, GStringChunk *texts, Cell *row)
{
    const SessionHit *first = session->hits, *last = first + session->hit_count - 1;
    const char *first_page = nullptr, *last_page = nullptr;
    for (const SessionHit *hit = first; hit <= last; hit++) {
        if (hit->page_view)
            last_page = session->requests[hit->request].page;
        if (!first_page)
            first_page = last_page;
    }
    char network[NETWORK_TEXT_SIZE];
    const Cell cells[G_N_ELEMENTS(DESCRIPTION)] = {
        [EXPORT_VISITOR + 1] = {.integer = session->day_start + first->second},
        {.integer = last->second - first->second},
        {.integer = (int64_t)session->hit_count},
        {.integer = (int64_t)session->page_views},
        {.text = first_page ? g_string_chunk_insert(texts, first_page) : nullptr},
        {.text = last_page ? g_string_chunk_insert(texts, last_page) : nullptr},
        {.text = g_string_chunk_insert(texts, network_format(session->network, network))},
        {.text = g_string_chunk_insert(texts, session->agent)},
        {.integer = session->declared},
    };
    memcpy(row, cells, sizeof cells);
}

Cell *export_table_row(const ExportTable *table, const Question *question, GStringChunk *texts)
{
    const Target *target = table->target;
    int label = target == &SEES_EVERYTHING ? question->session->bot : target->label(question);
    if (label == TARGET_SKIPS)
        return nullptr;
    Cell *row = g_new0(Cell, table->described + table->feature_count + 1);
    if (target == &SEES_EVERYTHING)
        describe(question->session, texts, row);
    row[EXPORT_DAY].integer = question->session->day;

    double values[FEATURE_COUNT];
    target_training_row(target, question, values);
    Cell *cell = row + table->described;
    for (size_t i = 0; i < table->feature_count; i++, cell++) {
        if (table->value_names[i])
            cell->text = isnan(values[i]) ? nullptr : table->value_names[i][(size_t)values[i]];
        else
            cell->real = values[i];
    }
    cell->text = target->classes[label];
    return row;
}

static void append_attribute(GString *out, const char *name, char **values)
{
    g_autofree char *list = values ? g_strjoinv(",", values) : nullptr;
    if (list)
        g_string_append_printf(out, "@attribute %s {%s}\n", name, list);
    else
        g_string_append_printf(out, "@attribute %s numeric\n", name);
}

void export_table_write_header(const ExportTable *table, ExportOutput *output)
{
    if (output->format != EXPORT_ARFF) {
        export_write_header(output, table->columns);
        return;
    }
    g_string_append_printf(output->pending, "@relation %s\n\n", table->target->name);
    for (size_t i = 0; i < table->feature_count; i++)
        append_attribute(output->pending, table->features[i]->name, table->value_names[i]);
    append_attribute(output->pending, "class", (char **)table->target->classes);
    g_string_append(output->pending, "\n@data\n");
}

void export_table_append_row(const ExportTable *table, const Cell *row, ExportOutput *output)
{
    size_t skipped = output->format == EXPORT_ARFF ? table->described : 0;
    export_append_row(output, table->columns + skipped, row + skipped);
}
