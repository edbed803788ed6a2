#include "client/gqctl/options.h"

#include "client/gqctl/command.h"
#include "protocol/spelling.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void options_write_help(FILE *stream)
{
    fprintf(
        stream,
        "      --socket PATH       default $GQD_SOCKET, $XDG_RUNTIME_DIR/gqd.sock, "
        "/run/gqd/gqd.sock\n"
        "      --json              print the result as one line of JSON, as in a pipe\n"
        "      --dot               with %s, draw the matches for Graphviz; 10 unless limit is "
        "given\n"
        "  -o, --output FILE       write the table, or else the result, there: .csv, .tsv, .json,\n"
        "                          .jsonl, .npy or .arrow, perhaps with .gz or .zst; or .parquet\n"
        "      --insert FILE       with update, the edges to insert; - is stdin\n"
        "      --delete FILE       with update, the edges to delete; - is stdin\n"
        "  -d, --data TEXT         send raw requests; @FILE reads them from a file, @- from stdin\n"
        "  -m, --max-time SECONDS  give up, and cancel the job, after this long\n"
        "  -v, --verbose           show the lines sent and received, on stderr\n"
        "  -s, --silent            show no progress and no errors\n"
        "  -S, --show-error        with -s, still show errors\n"
        "  -h, --help\n"
        "  -V, --version\n",
        command_that_draws());
}

enum {
    NOT_AN_OPTION = 1,
    OPTION_SOCKET = 256,
    OPTION_JSON,
    OPTION_DOT,
    OPTION_INSERT,
    OPTION_DELETE
};

/* The leading - allows options anywhere, even under POSIXLY_CORRECT. */
static const char short_options[] = "-:o:d:m:vsShV";
static const struct option long_options[] = {
    {"socket", required_argument, NULL, OPTION_SOCKET},
    {"json", no_argument, NULL, OPTION_JSON},
    {"dot", no_argument, NULL, OPTION_DOT},
    {"output", required_argument, NULL, 'o'},
    {"insert", required_argument, NULL, OPTION_INSERT},
    {"delete", required_argument, NULL, OPTION_DELETE},
    {"data", required_argument, NULL, 'd'},
    {"max-time", required_argument, NULL, 'm'},
    {"verbose", no_argument, NULL, 'v'},
    {"silent", no_argument, NULL, 's'},
    {"show-error", no_argument, NULL, 'S'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static enum status parse_seconds(const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    if (end == text || *end || !isfinite(*seconds) || *seconds < 0)
        return fail(STATUS_USAGE, "--max-time wants seconds, such as 2.5, not '%s'", text);
    return STATUS_DONE;
}

static bool is_parameter(const char *name)
{
    for (size_t i = 0; method_at(i); i++)
        if (method_param(method_at(i), name))
            return true;
    return false;
}

static enum status fail_unknown(const char *word)
{
    const char *start = word + strspn(word, "-");
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    struct guess guess = guess_begin(name);
    for (const struct option *option = long_options; option->name; option++)
        guess_consider(&guess, option->name);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    if (is_parameter(name))
        return fail(STATUS_USAGE, "unknown option '%s'; did you mean the parameter %s=VALUE?", word,
                    name);
    if (guess.meant)
        return fail(STATUS_USAGE, "unknown option '%s'; did you mean '--%s'?", word, guess.meant);
    return fail(STATUS_USAGE, "unknown option in '%s'; see 'gqctl --help'", word);
}

static enum status take_option(struct options *options, int option, const char *word)
{
    switch (option) {
    case NOT_AN_OPTION:
        options->words[options->word_count++] = optarg;
        break;
    case OPTION_SOCKET:
        options->socket_path = optarg;
        break;
    case OPTION_JSON:
        options->json = true;
        break;
    case OPTION_DOT:
        options->dot = true;
        break;
    case 'o':
        options->output = optarg;
        return *optarg ? STATUS_DONE : fail(STATUS_USAGE, "-o wants a file's name, or -");
    case OPTION_INSERT:
    case OPTION_DELETE:
        options->files[options->file_count++] =
            (struct file_option){option == OPTION_INSERT ? "insert" : "delete", optarg};
        break;
    case 'd':
        options->data[options->data_count++] = optarg;
        break;
    case 'm':
        return parse_seconds(optarg, &options->max_seconds);
    case 'v':
        options->verbose = true;
        break;
    case 's':
        options->silent = true;
        break;
    case 'S':
        options->show_errors = true;
        break;
    case 'h':
        options->help = true;
        break;
    case 'V':
        options->version = true;
        break;
    case ':':
        return fail(STATUS_USAGE, "option %s wants a value; see 'gqctl --help'", word);
    default:
        return fail_unknown(word);
    }
    return STATUS_DONE;
}

enum status options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.files = calloc(argc, sizeof *options->files),
                                .data = calloc(argc, sizeof *options->data),
                                .words = calloc(argc, sizeof *options->words)};
    if (!options->files || !options->data || !options->words)
        return fail_no_memory();
    enum status status = STATUS_DONE;
    while (status == STATUS_DONE && optind < argc) {
        const char *word = argv[optind];
        int option = getopt_long(argc, argv, short_options, long_options, NULL);
        if (option == -1)
            break;
        status = take_option(options, option, word);
    }
    while (optind < argc) /* After "--". */
        options->words[options->word_count++] = argv[optind++];
    return status;
}

void options_free(struct options *options)
{
    free(options->files);
    free(options->data);
    free(options->words);
}
