#include "client/gqctl/help.h"

#include "client/gqctl/command.h"
#include "client/gqctl/options.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE_WIDTH = 80, HELP_INDENT = 6 };

/* The prompt also keeps help2man and the completion script from taking a line for usage. */
static void write_examples(FILE *stream, const char *lines)
{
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
    fputs("\nOptions:\n", stream);
    options_write_help(stream);
    fputs("\nExit status: 0 done, 1 refused or failed, 2 usage, 7 no connection, 28 timed out.\n"
          "\nExamples:\n",
          stream);
    for (size_t i = 0; method_at(i); i++)
        write_examples(stream, method_at(i)->first_example);
    write_examples(stream, "gqctl help load\n");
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
    if (param->type == PARAM_INTEGER && param->max < INT32_MAX)
        fprintf(stream, "%" PRId64 "..%" PRId64, param->min, param->max);
    else if (!param->choices)
        fputs(param_wordings[param->type].form, stream);
    for (size_t i = 0; param->choices && param->choices[i]; i++)
        fprintf(stream, "%s%s", i ? "|" : "", param->choices[i]);
}

static void write_members(FILE *stream, const struct members *list)
{
    for (; list && list->names; list++) {
        write_paragraph(stream, list->names, 2);
        if (list->help)
            write_paragraph(stream, list->help, HELP_INDENT);
    }
}

static void write_table(FILE *stream, const struct result_table *table)
{
    fputs(table->arrays ? "  arrays" : "  rows", stream);
    if (table->when)
        fprintf(stream, ", with %s%s%s", table->when, table->equals ? "=" : "",
                table->equals ? table->equals : "");
    fputs(":\n", stream);
    if (table[1].columns == table->columns && table[1].column_count == table->column_count)
        return; /* The next table lists the columns of both. */
    for (size_t i = 0; i < table->column_count; i++) {
        fprintf(stream, "    %s\n", table->arrays ? table->arrays[i] : table->columns[i].name);
        write_paragraph(stream, table->columns[i].description, HELP_INDENT + 2);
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
    for (size_t i = 0; i < RESULT_LISTS; i++)
        write_members(stream, method->result[i]);
    write_members(stream, method->has_table ? table_members : NULL);
    write_members(stream, method->has_output ? output_members : NULL);
    for (const struct result_table *table = method->tables; table && table->columns; table++)
        write_table(stream, table);
    fputs("\nExamples:\n", stream);
    write_examples(stream, method->examples);
    return STATUS_DONE;
}
