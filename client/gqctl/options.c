#include "client/gqctl/options.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char options_help[] =
    "      --socket PATH       default $GQD_SOCKET, $XDG_RUNTIME_DIR/gqd.sock, /run/gqd/gqd.sock\n"
    "      --json              print the result as one line of JSON, as in a pipe\n"
    "  -o, --output FILE       write the table (.csv, .jsonl, .npy), or else the result, there\n"
    "  -d, --data TEXT         send raw requests; @FILE reads them from a file, @- from stdin\n"
    "  -m, --max-time SECONDS  give up, and cancel the job, after this long\n"
    "  -v, --verbose           show the lines sent and received, on stderr\n"
    "  -s, --silent            show no progress and no errors\n"
    "  -S, --show-error        with -s, still show errors\n"
    "  -h, --help\n"
    "  -V, --version\n";

enum { NOT_AN_OPTION = 1, OPTION_SOCKET = 256, OPTION_JSON };

/* The leading - allows options anywhere, even under POSIXLY_CORRECT. */
static const char short_options[] = "-:o:d:m:vsShV";
static const struct option long_options[] = {
    {"socket", required_argument, NULL, OPTION_SOCKET},
    {"json", no_argument, NULL, OPTION_JSON},
    {"output", required_argument, NULL, 'o'},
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
    case 'o':
        options->output = optarg;
        return *optarg ? STATUS_DONE : fail(STATUS_USAGE, "-o wants a file's name, or -");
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
        return fail(STATUS_USAGE, "unknown option in '%s'; see 'gqctl --help'", word);
    }
    return STATUS_DONE;
}

enum status options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.data = calloc(argc, sizeof *options->data),
                                .words = calloc(argc, sizeof *options->words)};
    if (!options->data || !options->words)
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
    free(options->data);
    free(options->words);
}
