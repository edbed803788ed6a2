#include "server/startup.h"

#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "graph/out_of_core/residency.h"
#include "runtime/cluster_view.h"
#include "server/base/log.h"
#include "server/lifetime.h"
#include "server/methods/dispatch.h"
#include "server/rpc/document.h"
#include "server/service/config_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STATUS_USAGE = 2 };

static struct engine *open_device(const struct settings *settings, uint64_t budget,
                                  struct error *why, struct error *err)
{
    error_set(why, ERR_NONE, "%s",
              settings->engine == ENGINE_AUTO ? "a GPU was found" : "chosen by --engine");
    if (settings->engine != ENGINE_CPU) {
        struct engine *engine = gpu_engine_open(budget, getenv("GQD_TUNING"), err);
        if (engine || settings->engine == ENGINE_GPU || err->kind != ERR_NOT_FOUND)
            return engine;
        *why = *err;
    }
    return cpu_engine_open(budget, err);
}

struct engine *startup_open_engine(const struct settings *settings, uint64_t budget,
                                   struct budget *host_memory, struct error *why, struct error *err)
{
    return residency_wrap(open_device(settings, budget, why, err), host_memory, err);
}

/* Taken before the engine adds its own settings, which are not meant for the command. */
static char **environment_for_command(const char *socket_path)
{
    setenv("GQD_SOCKET", socket_path, 1);
    size_t count = 0;
    while (environ[count++])
        ;
    char **copy = calloc(count, sizeof *copy);
    return copy ? memcpy(copy, environ, count * sizeof *copy) : NULL;
}

static void prepare_process(void)
{
    document_hook_allocator();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* An output past the file size limit is that job's error. */
    /* A job that reads or writes our terminal must not suspend a daemon in the background. */
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    /* A closed standard stream would become one of the loop's descriptors, and get the log. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int serve(const struct options *options, struct settings *settings, struct sockets *sockets,
                 engine_opener *open_engine, void *context)
{
    char **environment = options->command ? environment_for_command(sockets->rpc.path) : NULL;
    struct error why, err;
    struct server server = {.host_memory = server_host_budget(settings)};
    struct engine *engine = open_engine(context, &server.host_memory, &why, &err);
    int status = EXIT_FAILURE;
    if (engine && server_open(&server, settings, sockets, engine, why.message, dispatch, &err)) {
        log_notice("engine %s (%s): %s, with a budget of %.0f MiB", engine->name, why.message,
                   engine->device, (double)engine->ops->memory(engine).budget / (1 << 20));
        if (engine->cluster)
            log_notice("ranks: %u, each with that budget", engine->cluster->ranks);
        status = lifetime_serve(&server, options, settings, environment);
    } else {
        log_error("%s", err.message);
    }
    if (engine)
        engine->ops->close(engine);
    free(environment);
    return status;
}

/* False if the options ask for none of these. */
static bool describe(const struct options *options)
{
    if (options->wants_help)
        options_print_help(stdout);
    else if (options->wants_version)
        puts("gqd " GQD_VERSION);
    else if (options->wants_defaults)
        options_print_defaults(stdout);
    else
        return false;
    return true;
}

bool startup_configure(struct options *options, struct settings *settings, int argc, char **argv,
                       int *status)
{
    struct error err;
    log_open();
    *status = STATUS_USAGE;
    if (!options_parse(options, argc, argv, &err)) {
        log_error("%s; see 'gqd --help'", err.message);
        return false;
    }
    bool has_described = describe(options);
    if (!has_described && !config_load(options, settings))
        return false;
    *status = EXIT_SUCCESS;
    if (has_described || options->wants_check)
        return false;
    log_set_level((int)settings->log_level);
    prepare_process();
    return true;
}

int startup_serve(const struct options *options, struct settings *settings,
                  engine_opener *open_engine, void *context)
{
    struct sockets sockets;
    struct error err;
    int status = EXIT_FAILURE;
    if (sockets_open(&sockets, settings, options->command != NULL, &err))
        status = serve(options, settings, &sockets, open_engine, context);
    else
        log_error("%s", err.message);
    sockets_close(&sockets);
    return status;
}
