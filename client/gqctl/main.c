#include "client/gqctl/call.h"
#include "client/gqctl/command.h"
#include "client/gqctl/help.h"
#include "client/gqctl/output.h"
#include "client/gqctl/raw.h"
#include "client/gqctl/signals.h"
#include "client/gqctl/summary.h"
#include "client/gqctl/text.h"
#include "protocol/methods.h"

#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

/* A closed stdout would otherwise become the socket. Opened the wrong way round, each placeholder
 * still fails when it is used. */
static void hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void trace_line(bool sent, const char *line, size_t length, void *context)
{
    (void)context;
    fputs(sent ? "> " : "< ", stderr);
    text_write(stderr, line, length);
    fputc('\n', stderr);
}

/* Prints the version, or help on `topic` or, if that is NULL, on everything. */
static enum status describe(const struct options *options, const char *topic)
{
    struct output output;
    enum status status = output_open(&output, NULL);
    if (options->version)
        fputs("gqctl " GQD_VERSION "\n", output.stream);
    else if (topic && strcmp(topic, "help") != 0)
        status = help_command(output.stream, topic);
    else
        help_overview(output.stream);
    return output_close(&output, status);
}

static enum status talk_to_daemon(const struct options *options)
{
    bool quiet = options->silent && !options->show_errors;
    if (quiet)
        silence_failures();
    signals_limit_time(options->max_seconds, quiet);
    struct gqd *gqd = gqd_new();
    if (!gqd)
        return fail_no_memory();
    if (options->verbose)
        gqd_set_trace(gqd, trace_line, NULL);
    enum status status = options->data_count > 0     ? raw_exchange(gqd, options)
                         : summary_is_asked(options) ? summary_show(gqd, options)
                                                     : call_command(gqd, options);
    signals_limit_time(0, quiet);
    gqd_free(gqd);
    return status;
}

static enum status run(const struct options *options)
{
    const char *command = options->word_count > 0 ? options->words[0] : NULL;
    if (command && strcmp(command, "help") == 0)
        return describe(options, options->word_count > 1 ? options->words[1] : NULL);
    if (options->help || options->version)
        return describe(options, command);
    if (command && options->data_count > 0)
        return fail(STATUS_USAGE, "give either -d or a command such as '%s', not both", command);
    if (!command && options->file_count > 0)
        return fail(STATUS_USAGE, "--%s goes with the command 'update'", options->files[0].key);
    const struct method *method = command ? command_find(command) : NULL;
    if (options->dot && !(method && method->can_be_drawn))
        return fail(STATUS_USAGE, "--dot goes with the command '%s'", command_that_draws());
    if (!command && options->data_count == 0) {
        help_overview(stderr);
        return STATUS_USAGE;
    }
    return talk_to_daemon(options);
}

int main(int argc, char **argv)
{
    hold_standard_descriptors();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    setlocale(LC_CTYPE, "C.UTF-8"); /* The protocol's encoding, whatever the user's is. */
    signals_install();
    struct options options;
    enum status status = options_parse(&options, argc, argv);
    if (status == STATUS_DONE)
        status = run(&options);
    options_free(&options);
    return (int)status;
}
