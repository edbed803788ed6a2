#include "server/service/config_file.h"

#include "server/base/log.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_COMMENT_BYTES = 4096 };
static const char BLANKS[] = " \t", BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

struct reader {
    const char *path;
    FILE *file;
    struct settings *settings;
    int line;
    int set_at[SETTING_COUNT]; /* The line of each setting, or 0. */
    bool failed;
};

__attribute__((format(printf, 2, 3))) static bool mistake(struct reader *reader, const char *format,
                                                          ...)
{
    char text[sizeof((struct error *)0)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_error("%s:%d: %s", reader->path, reader->line, text);
    reader->failed = true;
    return false;
}

/* False at the end of the file, or where it turns out not to be lines of text. */
static bool read_line(struct reader *reader, char line[static MAX_COMMENT_BYTES + 1])
{
    size_t length = 0;
    int byte;
    reader->line++;
    while ((byte = getc(reader->file)) != EOF && byte != '\n') {
        if (byte == '\0')
            return mistake(reader, "this is UTF-16 or not text; save the file as UTF-8");
        if (length == MAX_COMMENT_BYTES)
            return mistake(reader, "the line is too long, at over %d bytes", MAX_COMMENT_BYTES);
        line[length++] = (char)byte;
    }
    if (ferror(reader->file))
        return mistake(reader, "cannot read the file: %s", strerror(errno));
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    line[length] = '\0';
    if (strchr(line, '\r'))
        return mistake(reader, "lines end in a carriage return alone; save them with LF or CRLF");
    return length || byte != EOF;
}

static bool is_assignment(struct reader *reader, const char *text, size_t most_bytes)
{
    if (!*text || strchr("#;", *text))
        return false;
    if (*text == '[')
        return mistake(reader, "this file has no sections; remove %s", quote_string(text).text);
    if (strlen(text) > most_bytes)
        return mistake(reader, "the line is too long, at over %zu bytes", most_bytes);
    return true;
}

/* inih would split a long line, and take an indented one for more of the value before it. So it
 * gets each assignment whole and without its indent, and every other line empty. */
static char *feed_line(char *buffer, int size, void *context)
{
    char line[MAX_COMMENT_BYTES + 1];
    if (!read_line(context, line))
        return NULL;
    size_t mark = strlen(BYTE_ORDER_MARK);
    const char *text = strncmp(line, BYTE_ORDER_MARK, mark) == 0 ? line + mark : line;
    text += strspn(text, BLANKS);
    return strcpy(buffer, is_assignment(context, text, (size_t)size - 1) ? text : "");
}

/* Takes off the quotes or a trailing # comment. inih has already dropped one that begins with ;. */
static bool bare_value(struct reader *reader, const char *text, char *value, size_t size)
{
    const char *start = text, *end = text;
    if (*text == '"' || *text == '\'') {
        end = strchr(++start, *text);
        const char *rest = end ? end + 1 + strspn(end + 1, BLANKS) : NULL;
        if (!rest || (*rest && *rest != '#'))
            return mistake(reader, "the quotes must enclose the whole value in %s",
                           quote_string(text).text);
    } else {
        for (const char *word = text; *word && *word != '#'; word = end + strspn(end, BLANKS))
            end = word + strcspn(word, BLANKS);
    }
    snprintf(value, size, "%.*s", (int)(end - start), start);
    return true;
}

static bool assign(struct reader *reader, const char *name, const char *text)
{
    const struct setting *setting = setting_find(name);
    if (!setting)
        return mistake(reader, "there is no setting %s; see 'gqd --help'", quote_string(name).text);
    int *set_at = &reader->set_at[setting - setting_table];
    if (*set_at)
        return mistake(reader, "%s is already set on line %d", setting->name, *set_at);
    *set_at = reader->line;

    char value[PATH_MAX] = "";
    struct error err;
    if (!bare_value(reader, text, value, sizeof value))
        return false;
    if (!setting_parse(setting, value, reader->settings, &err))
        return mistake(reader, "%s %s", setting->name, err.message);
    if (setting->kind == SETTING_PATH && *value != '/' && strcasecmp(value, setting->initial) != 0)
        return mistake(reader, "%s takes a path that begins with /, or %s; got %s", setting->name,
                       setting->initial, quote_string(value).text);
    return true;
}

/* Never fails, so that the line which inih reports is one that it could not parse. */
static int on_assignment(void *reader, const char *section, const char *name, const char *value)
{
    (void)section;
    assign(reader, name, value);
    return true;
}

static bool read_file(const char *path, struct settings *settings)
{
    struct reader reader = {.path = path, .file = fopen(path, "re"), .settings = settings};
    if (!reader.file) {
        log_error("%s: cannot read the file: %s", path, strerror(errno));
        return false;
    }
    reader.line = ini_parse_stream(feed_line, &reader, on_assignment, &reader);
    fclose(reader.file);
    return reader.line ? mistake(&reader, "expected NAME = VALUE") : !reader.failed;
}

bool config_load(const struct options *options, struct settings *settings)
{
    struct error err;
    settings_init(settings);
    if (options->config_path && !read_file(options->config_path, settings))
        return false;
    bool ok = options_apply(options, settings, &err);
    if (!ok)
        log_error("%s; see 'gqd --help'", err.message);
    return ok;
}

/* A pipe would block the loop, or read as empty and so undo every setting. */
static bool can_read_again(const char *path)
{
    struct stat file;
    bool is_special = stat(path, &file) == 0 && !S_ISREG(file.st_mode);
    if (is_special)
        log_error("%s: only a regular file can be read again", path);
    return !is_special;
}

void config_reload(const struct options *options, struct settings *live)
{
    struct settings fresh;
    if (!options->config_path) {
        log_warning("there is nothing to reload: the daemon was started without --config");
        return;
    }
    if (!can_read_again(options->config_path) || !config_load(options, &fresh)) {
        log_error("the reload failed, and the settings stay as they were");
        return;
    }
    log_set_level((int)fresh.log_level);
    for (int i = 0; i < SETTING_COUNT; i++) {
        const struct setting *setting = &setting_table[i];
        if (setting_is_equal(setting, live, &fresh))
            continue;
        if (setting->reloads) {
            setting_publish(setting, live, &fresh);
            log_notice("%s has changed", setting->name);
        } else {
            log_warning("the change to %s needs a restart", setting->name);
        }
    }
    log_notice("reloaded %s", options->config_path);
}
