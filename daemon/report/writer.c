#include "daemon/report/writer.h"

#include "api/row.h"
#include "daemon/print/terminal.h"

constexpr int FIGURE_WIDTH = 18;
constexpr int TEXT_COLUMN = FIGURE_WIDTH + 4;

void writer_title(const Writer *writer, const char *title)
{
    fprintf(writer->out, "%s%s\n", writer->markdown ? "# " : "", title);
}

void writer_heading(const Writer *writer, const char *heading)
{
    fprintf(writer->out, writer->markdown ? "\n## %s\n\n" : "\n%s\n", heading);
}

/* Only inside a code span can no renderer make a link or a mention of it. */
static void print_code(const char *word, FILE *out)
{
    g_autofree char *text = g_strdelimit(g_strdup(word), "`", '\'');
    fprintf(out, "`%s`", text);
}

/* The punctuation that ends it stays outside. */
static void print_word_as_code(const char *word, FILE *out)
{
    size_t length = strlen(word);
    while (length > 1 && strchr(",;)", word[length - 1]))
        length--;
    g_autofree char *bare = g_strndup(word, length);
    print_code(bare, out);
    fputs(word + length, out);
}

/* Each word with anything but letters, digits and plain punctuation goes in a code span. */
static void print_prose(const char *text, FILE *out)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    for (char **word = words; *word; word++) {
        fputc(' ', out);
        if (g_regex_match_simple("^\\(?[-+]?([[:alnum:]'-]*|[0-9.,:]+%?)\\)?[.,;:]?$", *word, 0, 0))
            fputs(*word, out);
        else
            print_word_as_code(*word, out);
    }
}

static void print_markdown_entry(const char *figure, const char *subject, const char *note,
                                 FILE *out)
{
    fputc('-', out);
    if (*figure)
        fprintf(out, " **%s**", figure);
    if (subject) {
        g_autofree char *printable = row_printable(subject);
        fputc(' ', out);
        print_code(printable, out);
    }
    if (note) {
        g_autofree char *printable = row_printable(note);
        print_prose(printable, out);
    }
    fputc('\n', out);
}

void writer_entry(const Writer *writer, const char *figure, const char *subject, const char *note)
{
    FILE *out = writer->out;
    if (writer->markdown) {
        print_markdown_entry(figure, subject, note, out);
        return;
    }
    fprintf(out, "  %*s", *figure ? FIGURE_WIDTH : 0, figure);
    fputs(*figure ? "  " : "", out);
    if (subject)
        terminal_print_cut(subject, TEXT_COLUMN, out);
    if (note) {
        fprintf(out, "%*s", subject ? TEXT_COLUMN : 0, "");
        terminal_print_wrapped(note, *figure ? TEXT_COLUMN : 2, out);
    }
}
