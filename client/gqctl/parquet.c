#include "client/gqctl/parquet.h"

#include "protocol/extensions.h"
#include "protocol/params.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "gqd-parquet"
#define MAGIC "PAR1"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    MOST_WORDS = 12,
    MESSAGE_BYTES = 4096,
    EXIT_CUT_SHORT = 3, /* The converter's status when the daemon's end of the pipe closed early. */
};

struct command_line {
    const char *words[MOST_WORDS]; /* NULL follows the last. */
    size_t count;
};

static void add_word(struct command_line *line, const char *word)
{
    line->words[line->count++] = word;
}

static enum status fail_to_start(int error)
{
    if (error == ENOENT)
        return fail(STATUS_FAILED,
                    "Parquet needs " PROGRAM ", which is not on PATH; install it from gqd's source "
                    "folder with: pip install './client/python[arrow]'");
    return fail(STATUS_FAILED, "cannot start " PROGRAM ": %s", strerror(error));
}

/* With -1 for `input` or `output`, the converter does not use that one. */
static enum status start(struct converters *converters, const struct command_line *line, int input,
                         int output)
{
    struct converter *converter = &converters->started[converters->count];
    *converter = (struct converter){.messages = memfd_create("messages", MFD_CLOEXEC),
                                    .writes = strcmp(line->words[1], "write") == 0};
    if (converter->messages < 0)
        return fail_to_start(errno);
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, the converter's status would be lost. */
    const int standard[] = {input, output, converter->messages};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (!error) {
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !error; fd++)
            if (standard[fd] >= 0)
                error = posix_spawn_file_actions_adddup2(&actions, standard[fd], fd);
        if (!error)
            error = posix_spawnp(&converter->pid, PROGRAM, &actions, NULL,
                                 (char *const *)line->words, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    if (error) {
        close(converter->messages);
        return fail_to_start(error);
    }
    converters->count++;
    return STATUS_DONE;
}

static enum status report(const struct converter *converter, int ending)
{
    char text[MESSAGE_BYTES];
    off_t size = lseek(converter->messages, 0, SEEK_END);
    ssize_t length = pread(converter->messages, text, sizeof text,
                           size > MESSAGE_BYTES ? size - MESSAGE_BYTES : 0);
    while (length > 0 && text[length - 1] == '\n')
        length--;
    if (WIFSIGNALED(ending))
        return fail(STATUS_FAILED, PROGRAM " was ended by a signal: %s",
                    strsignal(WTERMSIG(ending)));
    if (length <= 0)
        return fail(STATUS_FAILED, PROGRAM " failed with the status %d", WEXITSTATUS(ending));
    return fail(STATUS_FAILED, "%.*s", (int)length, text);
}

enum blame { BLAME_NEVER, BLAME_UNLESS_CUT_SHORT, BLAME_ALWAYS };

static enum status await_last(struct converters *converters, enum blame blame)
{
    const struct converter *converter = &converters->started[--converters->count];
    int ending = 0;
    while (waitpid(converter->pid, &ending, 0) < 0 && errno == EINTR)
        ;
    bool was_cut_short = WIFEXITED(ending) && WEXITSTATUS(ending) == EXIT_CUT_SHORT;
    bool is_blamed = ending && (blame == BLAME_ALWAYS || (blame != BLAME_NEVER && !was_cut_short));
    enum status status = is_blamed ? report(converter, ending) : STATUS_DONE;
    close(converter->messages);
    return status;
}

static bool open_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    output_widen_pipe(ends[1]);
    return true;
}

/* Replaces `*fd` with a pipe, once something is in it: to an update, an input that ended at once
 * would be an empty batch. */
static enum status convert_to_pipe(struct converters *converters, const struct command_line *line,
                                   int *fd)
{
    int ends[2];
    if (!open_pipe(ends))
        return fail_to_start(errno);
    enum status status = start(converters, line, *fd, ends[1]);
    close(ends[1]);
    close(*fd);
    *fd = ends[0];
    struct pollfd watched = {.fd = *fd, .events = POLLIN};
    while (status == STATUS_DONE && poll(&watched, 1, -1) < 0 && errno == EINTR)
        ;
    if (status != STATUS_DONE || watched.revents & POLLIN)
        return status;
    status = await_last(converters, BLAME_ALWAYS);
    return status == STATUS_DONE ? fail(STATUS_FAILED, PROGRAM " wrote nothing") : status;
}

/* Replaces `*fd` with all of the stream, for a job that nobody will wait for. */
static enum status convert_to_memory(struct converters *converters, const struct command_line *line,
                                     int *fd)
{
    int copy = memfd_create("arrow", MFD_CLOEXEC);
    if (copy < 0)
        return fail_to_start(errno);
    enum status status = start(converters, line, *fd, copy);
    if (status == STATUS_DONE)
        status = await_last(converters, BLAME_ALWAYS);
    lseek(copy, 0, SEEK_SET);
    close(*fd);
    *fd = copy;
    return status;
}

static bool names(const char *word, const char *format)
{
    return word && strcmp(word, format) == 0;
}

/* A folder's name may end in a slash. */
static bool is_named_parquet(const char *path)
{
    static const char *const endings[] = {".parquet", ".parquet/", ".pq", ".pq/"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof endings / sizeof *endings; i++)
        if (strcasecmp(dot, endings[i]) == 0)
            return true;
    return false;
}

static const char *format_of(const struct request *request, const struct param *input)
{
    return input->format_param ? param_string(request->params, input->format_param) : NULL;
}

static bool has_magic_at(int fd, off_t offset)
{
    char bytes[MAGIC_BYTES];
    return pread(fd, bytes, sizeof bytes, offset) == MAGIC_BYTES &&
           memcmp(bytes, MAGIC, sizeof bytes) == 0;
}

/* Both ends of the content are looked at, since an edge list may start with the id PAR1. */
static bool is_parquet(int fd, const struct stat *file, const char *name, const char *format)
{
    if (format && !names(format, "arrow")) /* As `load_with` has it after an export. */
        return names(format, "parquet");
    return S_ISDIR(file->st_mode) || is_named_parquet(name) ||
           (S_ISREG(file->st_mode) && file->st_size >= 2 * (off_t)MAGIC_BYTES &&
            has_magic_at(fd, 0) && has_magic_at(fd, file->st_size - MAGIC_BYTES));
}

static enum status read_input(struct converters *converters, struct request *request,
                              const struct param *param, const char *name)
{
    const json_t *params = request->params;
    int *fd = &request->fds[param_descriptor(params, param->name)];
    struct stat file;
    if (fstat(*fd, &file) != 0 || !is_parquet(*fd, &file, name, format_of(request, param)))
        return STATUS_DONE;

    struct command_line line = {{PROGRAM, "read"}, 2};
    const json_t *chosen = NULL;
    if (param->type == PARAM_EDGES) {
        chosen = param_value(params, "columns");
        add_word(&line, "--edges");
        /* An update has weights if its graph does. */
        if (param_flag(params, "weighted") || request->method == &methods[METHOD_GRAPH_UPDATE])
            add_word(&line, "--weights");
    } else if (param->type == PARAM_LABELS) {
        chosen = param_value(params, "label_columns");
    }
    char *columns = json_is_array(chosen) ? json_dumps(chosen, JSON_ENSURE_ASCII) : NULL;
    if (columns) {
        add_word(&line, "--columns");
        add_word(&line, columns);
    }
    if (!S_ISDIR(file.st_mode))
        add_word(&line, "--stdin");
    add_word(&line, "--");
    add_word(&line, name);
    if (S_ISDIR(file.st_mode)) { /* Python does not start with a folder as its standard input. */
        close(*fd);
        *fd = -1;
    }
    enum status status = param_flag(params, "async") ? convert_to_memory(converters, &line, fd)
                                                     : convert_to_pipe(converters, &line, fd);
    free(columns);
    return status;
}

enum status parquet_read_inputs(struct converters *converters, struct request *request)
{
    enum status status = STATUS_DONE;
    const struct param *param;
    const char *forced = NULL;
    for (size_t i = 0;
         status == STATUS_DONE && request->method && (param = method_param_at(request->method, i));
         i++) {
        const char *name = request_file_name(request, param->name);
        if (!name)
            continue;
        status = read_input(converters, request, param, name);
        if (names(format_of(request, param), "parquet"))
            forced = param->format_param;
    }
    return status == STATUS_DONE && forced ? request_set(request, forced, json_string("arrow"))
                                           : status;
}

/* An export's format has two parameters. */
static const char *export_format(const struct request *request)
{
    bool exports = request->method == &methods[METHOD_GRAPH_EXPORT];
    return exports ? param_string(request->params, "format") : NULL;
}

bool parquet_is_asked(const struct request *request, const char *path)
{
    const char *given = param_string(request->params, "output_format");
    given = given ? given : export_format(request);
    return given ? names(given, "parquet") : is_named_parquet(path);
}

static bool is_folder(const char *path)
{
    struct stat existing;
    return (*path && path[strlen(path) - 1] == '/') ||
           (stat(path, &existing) == 0 && S_ISDIR(existing.st_mode));
}

static enum status start_writing(struct converters *converters, struct request *request,
                                 const char *folder, int fd)
{
    struct command_line line = {{PROGRAM, "write"}, 2};
    const char *compression = param_string(request->params, "output_compression");
    if (compression) {
        add_word(&line, "--compression");
        add_word(&line, compression);
    }
    if (folder) {
        add_word(&line, "--");
        add_word(&line, folder);
    }
    int ends[2];
    if (!open_pipe(ends))
        return fail_to_start(errno);
    enum status status = start(converters, &line, ends[0], folder ? -1 : fd);
    if (status == STATUS_DONE)
        status = request_set_descriptor(request, "output", ends[1]);
    close(ends[0]);
    close(ends[1]);
    json_object_del(request->params, "output_compression");
    if (names(export_format(request), "parquet"))
        json_object_del(request->params, "format");
    return status == STATUS_DONE ? request_set(request, "output_format", json_string("arrow"))
                                 : status;
}

enum status parquet_write_output(struct converters *converters, struct request *request,
                                 const char *path, struct output *table)
{
    struct name_refusal refusal;
    if (extension_compression(path) || !extension_output_format(path, OUTPUT_TABLE, "", &refusal))
        return fail(STATUS_USAGE,
                    "the output's name ends in %s, but Parquet is compressed within; give a name "
                    "that ends in .parquet",
                    strrchr(path, '.'));
    if (param_flag(request->params, "async"))
        return fail(STATUS_USAGE,
                    "gqctl must stay to write Parquet; leave out async, or write .arrow");
    if (is_folder(path))
        return start_writing(converters, request, path, -1);
    enum status status = output_open(table, path);
    return status == STATUS_DONE ? start_writing(converters, request, NULL, fileno(table->stream))
                                 : status;
}

enum status parquet_finish(struct converters *converters, struct request *request,
                           bool job_succeeded)
{
    request_close_descriptors(request);
    enum status status = STATUS_DONE;
    while (converters->count > 0) {
        /* A job that succeeded has seen the end of each input, whatever became of its converter. */
        enum blame blame = !job_succeeded ? BLAME_UNLESS_CUT_SHORT
                           : converters->started[converters->count - 1].writes ? BLAME_ALWAYS
                                                                               : BLAME_NEVER;
        enum status own = await_last(converters, status == STATUS_DONE ? blame : BLAME_NEVER);
        status = status == STATUS_DONE ? own : status;
    }
    return status;
}

void parquet_abandon(struct converters *converters, struct request *request)
{
    request_close_descriptors(request);
    while (converters->count > 0)
        await_last(converters, BLAME_NEVER);
}
