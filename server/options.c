#include "server/options.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORKERS = 64, DEFAULT_IDLE_MS = 60000 };

const char options_help[] =
    "Usage: gqd [OPTION]...\n"
    "       gqd [OPTION]... --run COMMAND...\n"
    "Keep graphs in GPU memory and answer JSON-RPC requests on a Unix socket.\n"
    "\n"
    "  --socket PATH     listen here; by default $GQD_SOCKET, $XDG_RUNTIME_DIR/gqd.sock\n"
    "                    or /run/gqd/gqd.sock\n"
    "  --engine NAME     auto (the GPU if there is one), gpu or cpu\n"
    "  --memory SIZE     the budget for graphs and jobs, such as 512M or 40G; by default\n"
    "                    90% of what the card has free, or half the host's memory\n"
    "  --workers N       jobs that compute at once; by default 8 on a GPU, 4 on the CPU\n"
    "  --idle-ms N       how long a client's pipe may stall; by default 60000\n"
    "  --run COMMAND...  serve this command alone, which gets GQD_SOCKET, and exit with\n"
    "                    its status\n"
    "  --help, --version\n";

bool options_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    char *unit;
    double size = strtod(text, &unit);
    if (unit == text || (size_t)(unit - text) != strspn(text, "0123456789."))
        return false;
    unit += *unit == ' ';
    const char *power = *unit ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    if (power) {
        size = ldexp(size, 10 * (int)(power - units + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || size < 1 || size >= 0x1p62)
        return false;
    *bytes = (uint64_t)size;
    return true;
}

static bool parse_count(const char *flag, const char *text, int most, int *count, struct error *err)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > most)
        return error_set(err, ERR_INVALID_PARAMS, "%s takes a number from 1 to %d; got %s", flag,
                         most, quote_string(text).text);
    *count = (int)value;
    return true;
}

static bool parse_engine(const char *text, enum engine_choice *engine, struct error *err)
{
    static const char *const names[] = {"auto", "gpu", "cpu"};
    for (*engine = ENGINE_AUTO; *engine <= ENGINE_CPU; ++*engine)
        if (strcmp(text, names[*engine]) == 0)
            return true;
    return error_set(err, ERR_INVALID_PARAMS, "--engine takes auto, gpu or cpu; got %s",
                     quote_string(text).text);
}

static bool take_option(struct options *options, int key, const char *word, struct error *err)
{
    switch (key) {
    case 's':
        options->socket_path = optarg;
        return true;
    case 'e':
        return parse_engine(optarg, &options->engine, err);
    case 'm':
        return options_parse_size(optarg, &options->memory_bytes) ||
               error_set(err, ERR_INVALID_PARAMS,
                         "--memory takes a size such as 512M or 40G; got %s",
                         quote_string(optarg).text);
    case 'w':
        return parse_count("--workers", optarg, MAX_WORKERS, &options->workers, err);
    case 'i':
        return parse_count("--idle-ms", optarg, INT_MAX, &options->idle_ms, err);
    case 'h':
        return options->wants_help = true;
    case 'V':
        return options->wants_version = true;
    case ':':
        return error_set(err, ERR_INVALID_PARAMS, "%s needs a value", quote_string(word).text);
    default:
        return error_set(err, ERR_INVALID_PARAMS, "there is no option %s", quote_string(word).text);
    }
}

bool options_parse(struct options *options, int argc, char **argv, struct error *err)
{
    static const struct option known[] = {
        {"socket", required_argument, NULL, 's'},
        {"engine", required_argument, NULL, 'e'},
        {"memory", required_argument, NULL, 'm'},
        {"workers", required_argument, NULL, 'w'},
        {"idle-ms", required_argument, NULL, 'i'},
        {"run", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    *options = (struct options){.idle_ms = DEFAULT_IDLE_MS};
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
