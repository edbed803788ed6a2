#include "server/service/options.h"

#include <getopt.h>
#include <string.h>

enum { FIRST_SETTING_KEY = 256, HELP_INDENT = 28, HELP_WIDTH = 80 };

static const struct option actions[] = {
    {"config", required_argument, NULL, 'c'},
    {"check-config", no_argument, NULL, 'C'},
    {"default-config", no_argument, NULL, 'D'},
    {"run", no_argument, NULL, 'r'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

/* help2man makes the manual page of this. */
static const char help_opening[] =
    "Usage: gqd [OPTION]...\n"
    "  or:  gqd [OPTION]... --run COMMAND...\n"
    "Keep graphs in GPU memory and answer JSON-RPC requests on a Unix socket.\n"
    "\n"
    "Options:\n"
    "  --config FILE             Read settings from FILE, as lines of NAME = VALUE.\n"
    "                            Flags override it.\n"
    "  --check-config            Name any mistake in the settings, and exit.\n"
    "  --default-config          Print a file of every setting, with its default.\n"
    "  --run COMMAND...          Serve this command alone, which gets GQD_SOCKET, and\n"
    "                            exit with its status.\n"
    "  --help                    Print this help.\n"
    "  --version                 Print the version.\n";

static const char defaults_opening[] =
    "# The settings of gqd, each with its default. To change one, remove the # before\n"
    "# it. A flag of the same name overrides it. Sizes take K, M, G or T, in powers\n"
    "# of 1,024. To check this file: gqd --config FILE --check-config\n";

/* Further lines begin with `margin`, and all text stands at or after `indent`. */
static void print_wrapped(FILE *out, const char *text, int column, const char *margin, int indent)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > HELP_WIDTH)
            column = fprintf(out, "\n%s", margin) - 1;
        int gap = column < indent ? indent - column : 1;
        column += fprintf(out, "%*s%.*s", gap, "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static void print_settings(FILE *out, const char *heading, bool reloads)
{
    static const char *const placeholders[] = {[SETTING_PATH] = "PATH",
                                               [SETTING_NUMBER] = "N",
                                               [SETTING_SIZE] = "SIZE",
                                               [SETTING_GROUP] = "GROUP",
                                               [SETTING_CHOICE] = "NAME"};
    fprintf(out, "\n%s:\n", heading);
    for (int i = 0; i < SETTING_COUNT; i++) {
        const struct setting *setting = &setting_table[i];
        if (setting->reloads != reloads)
            continue;
        char text[512];
        snprintf(text, sizeof text, "%s Default: %s.", setting->help, setting->initial);
        int column = fprintf(out, "  --%s %s", setting->name, placeholders[setting->kind]);
        print_wrapped(out, text, column, "", HELP_INDENT);
    }
}

void options_print_help(FILE *out)
{
    fputs(help_opening, out);
    print_settings(out, "Settings that need a restart", false);
    print_settings(out, "Settings that SIGHUP reloads", true);
}

void options_print_defaults(FILE *out)
{
    fputs(defaults_opening, out);
    for (int i = 0; i < SETTING_COUNT; i++) {
        const struct setting *setting = &setting_table[i];
        char text[512];
        snprintf(text, sizeof text, "%s%s", setting->help,
                 setting->reloads ? "" : " A change needs a restart.");
        fputs("\n#", out);
        print_wrapped(out, text, 1, "#", 0);
        fprintf(out, "#%s = %s\n", setting->name, setting->initial);
    }
}

static bool take_option(struct options *options, int key, const char *word, struct error *err)
{
    switch (key) {
    case 'c':
        options->config_path = optarg;
        return true;
    case 'C':
        return options->wants_check = true;
    case 'D':
        return options->wants_defaults = true;
    case 'h':
        return options->wants_help = true;
    case 'V':
        return options->wants_version = true;
    case ':':
        return error_set(err, ERR_INVALID_PARAMS, "%s needs a value", quote_string(word).text);
    case '?':
        return error_set(err, ERR_INVALID_PARAMS, "there is no option %s", quote_string(word).text);
    default:
        options->values[key - FIRST_SETTING_KEY] = optarg;
        return true;
    }
}

bool options_parse(struct options *options, int argc, char **argv, struct error *err)
{
    struct option known[SETTING_COUNT + sizeof actions / sizeof *actions];
    for (int i = 0; i < SETTING_COUNT; i++)
        known[i] =
            (struct option){setting_table[i].name, required_argument, NULL, FIRST_SETTING_KEY + i};
    memcpy(known + SETTING_COUNT, actions, sizeof actions);
    *options = (struct options){0};
    for (;;) {
        const char *word = argv[optind];
        int key = getopt_long(argc, argv, "+:h", known, NULL);
        if (key == -1)
            break;
        if (key == 'r') {
            options->command = argv + optind + (optind < argc && strcmp(argv[optind], "--") == 0);
            return *options->command || error_set(err, ERR_INVALID_PARAMS, "--run needs a command");
        }
        if (!take_option(options, key, word, err))
            return false;
    }
    return optind == argc || error_set(err, ERR_INVALID_PARAMS, "unexpected argument %s",
                                       quote_string(argv[optind]).text);
}

bool options_apply(const struct options *options, struct settings *settings, struct error *err)
{
    for (int i = 0; i < SETTING_COUNT; i++)
        if (options->values[i] &&
            !setting_parse(&setting_table[i], options->values[i], settings, err))
            return error_set(err, err->kind, "--%s %s", setting_table[i].name, err->message);
    return true;
}
