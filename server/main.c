#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "server/lifetime.h"
#include "server/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STATUS_USAGE = 2 };

struct socket_place {
    char path[PATH_MAX + sizeof "/gqd.sock"];
    char private_directory[PATH_MAX]; /* Made for --run, or empty. */
};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool choose_socket(const struct options *options, struct socket_place *place,
                          struct error *err)
{
    const char *path = options->socket_path, *directory = setting("XDG_RUNTIME_DIR");
    if (!path && options->command) {
        snprintf(place->private_directory, PATH_MAX, "%s/gqd-XXXXXX", P_tmpdir);
        if (!(directory = mkdtemp(place->private_directory)))
            return error_set(err, ERR_STORAGE, "cannot make a directory in %s: %s; give --socket",
                             P_tmpdir, strerror(errno));
    } else if (!path && !(path = setting("GQD_SOCKET")) && !directory) {
        directory = "/run/gqd";
        mkdir(directory, 0755); /* If this fails, so does listening, which says why. */
    }
    snprintf(place->path, sizeof place->path, "%s%s", path ? path : directory,
             path ? "" : "/gqd.sock");
    return true;
}

/* `why` tells the user how this engine came to be chosen. */
static struct engine *open_engine(const struct options *options, struct error *why,
                                  struct error *err)
{
    error_set(why, ERR_NONE, "%s",
              options->engine == ENGINE_AUTO ? "a GPU was found" : "chosen by --engine");
    if (options->engine != ENGINE_CPU) {
        struct engine *engine = gpu_engine_open(options->memory_bytes, getenv("GQD_TUNING"), err);
        if (engine || options->engine == ENGINE_GPU || err->kind != ERR_NOT_FOUND)
            return engine;
        *why = *err;
    }
    return cpu_engine_open(options->memory_bytes, err);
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

static int serve(const struct options *options, const char *socket_path)
{
    char **environment = options->command ? environment_for_command(socket_path) : NULL;
    struct error why, err;
    struct engine *engine = open_engine(options, &why, &err);
    struct server *server =
        engine ? server_open(options, socket_path, engine, why.message, &err) : NULL;
    int status = EXIT_FAILURE;
    if (server) {
        log_line("engine %s (%s): %s, with a budget of %.0f MiB", engine->name, why.message,
                 engine->device, (double)engine->ops->memory(engine).budget / (1 << 20));
        status = lifetime_serve(server, options->command, environment);
    } else {
        log_line("%s", err.message);
    }
    if (engine)
        engine->ops->close(engine);
    free(environment);
    return status;
}

int main(int argc, char **argv)
{
    struct options options;
    struct error err;
    if (!options_parse(&options, argc, argv, &err)) {
        log_line("%s; see 'gqd --help'", err.message);
        return STATUS_USAGE;
    }
    if (options.wants_help || options.wants_version) {
        fputs(options.wants_help ? options_help : "gqd " GQD_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    struct socket_place place = {0};
    if (!choose_socket(&options, &place, &err)) {
        log_line("%s", err.message);
        return EXIT_FAILURE;
    }
    prepare_process();
    int status = serve(&options, place.path);
    if (place.private_directory[0])
        rmdir(place.private_directory);
    return status;
}
