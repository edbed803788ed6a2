#include "client/gqctl/help.h"

#include "client/gqctl/command.h"
#include "client/gqctl/options.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE_WIDTH = 80, HELP_INDENT = 6 };

static const char first_examples[] = "gqctl load friends friends.csv\n"
                                     "gqctl triangles friends\n"
                                     "gqctl match friends 'a-b, b-c, c-d, d-a' limit=10\n"
                                     "gqctl pagerank friends -o scores.csv\n"
                                     "gqctl help load\n";

/* The prompt also keeps help2man and the completion script from taking a line for usage. */
static void write_examples(FILE *stream, const char *lines)
{
    fputs("\nExamples:\n", stream);
    for (size_t length; lines && *lines; lines += length) {
        length = strcspn(lines, "\n") + 1;
        fprintf(stream, "  %s%.*s", *lines == '#' ? "" : "$ ", (int)length, lines);
    }
}

void help_overview(FILE *stream)
{
    fputs("Usage: gqctl [OPTION]... COMMAND [ARGUMENT]... [KEY=VALUE]...\n"
          "       gqctl [OPTION]... -d TEXT|@FILE|@-\n"
          "       gqctl [OPTION]... status       the card, memory, graphs and jobs\n"
          "       gqctl help COMMAND             its parameters, with examples\n"
          "\nCommands (a method's full name, such as graph.load, works too):\n",
          stream);
    for (size_t i = 0; method_at(i); i++)
        fprintf(stream, "  %-26s %s\n", command_synopsis(method_at(i)).text, method_at(i)->summary);
    fprintf(stream,
            "\nOptions:\n%s\n"
            "Exit status: 0 done, 1 refused or failed, 2 usage, 7 no connection, 28 timed out.\n",
            options_help);
    write_examples(stream, first_examples);
}

static void write_paragraph(FILE *stream, const char *text, int indent)
{
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column > 0 && column + 1 + length > PAGE_WIDTH) {
            fputc('\n', stream);
            column = 0;
        }
        column += fprintf(stream, "%*s%.*s", column ? 1 : indent, "", (int)length, text);
        text += length;
    }
    fputc('\n', stream);
}

static void write_value_form(FILE *stream, const struct param *param)
{
    switch (param->type) {
    case PARAM_BOOLEAN:
        fputs("true|false", stream);
        break;
    case PARAM_INTEGER:
        if (param->max < INT32_MAX)
            fprintf(stream, "%" PRId64 "..%" PRId64, param->min, param->max);
        else
            fputs("N", stream);
        break;
    case PARAM_REAL:
        fputs("NUMBER", stream);
        break;
    case PARAM_STRING:
        if (!param->choices)
            fputs("TEXT", stream);
        for (size_t i = 0; param->choices && param->choices[i]; i++)
            fprintf(stream, "%s%s", i ? "|" : "", param->choices[i]);
        break;
    case PARAM_NAME:
        fputs("NAME", stream);
        break;
    case PARAM_ID:
        fputs("ID", stream);
        break;
    case PARAM_COLUMNS:
        fputs("SOURCE,TARGET[,WEIGHT]", stream);
        break;
    case PARAM_EDGES:
        fputs("[[U,V],...]|@FILE|@-", stream);
        break;
    case PARAM_LABELS:
        fputs("[[ID,LABEL],...]|FILE", stream);
        break;
    case PARAM_WEIGHTS:
        fputs("[[ID,WEIGHT],...]|@FILE|@-", stream);
        break;
    case PARAM_NUMBERS:
        fputs("[N,...]|@FILE|@-", stream);
        break;
    case PARAM_GRAPH:
        fputs("NAME|@FILE|@-", stream);
        break;
    case PARAM_PINS:
        fputs("VERTEX=ID,...", stream);
        break;
    case PARAM_OUTPUT:
        fputs("PATH", stream);
        break;
    }
}

enum status help_command(FILE *stream, const char *name)
{
    const struct method *method = command_find(name);
    if (!method)
        return command_fail_unknown(name);
    const char *files = method_param(method, "insert") ? " [--insert FILE] [--delete FILE]" : "";
    fprintf(stream, "Usage: gqctl %s%s [KEY=VALUE]...\n\n%s\n\nMethod: %s\n",
            command_synopsis(method).text, files, method->summary, method->name);
    const char *heading = "\nParameters:\n";
    const struct param *param;
    for (size_t i = 0; (param = method_param_at(method, i)); i++) {
        if (strcmp(param->name, "fds") == 0) /* Counted for the user. */
            continue;
        fprintf(stream, "%s  %s=", heading, param->name);
        write_value_form(stream, param);
        fputs(param->required ? "  (required)\n" : "\n", stream);
        write_paragraph(stream, param->help, HELP_INDENT);
        heading = "";
    }
    fputs("\nResult:\n", stream);
    write_paragraph(stream, method->result, 2);
    write_examples(stream, method->examples);
    return STATUS_DONE;
}
