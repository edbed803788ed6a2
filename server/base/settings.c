#include "server/base/settings.h"

#include <ctype.h>
#include <grp.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void *field(const struct setting *setting, const struct settings *settings)
{
    return (char *)settings + setting->offset;
}

static uint64_t load(const struct setting *setting, const struct settings *settings)
{
    void *place = field(setting, settings);
    return setting->reloads ? *(_Atomic uint64_t *)place : *(uint64_t *)place;
}

static void store(const struct setting *setting, struct settings *settings, uint64_t value)
{
    if (setting->reloads)
        *(_Atomic uint64_t *)field(setting, settings) = value;
    else
        *(uint64_t *)field(setting, settings) = value;
}

bool settings_parse_size(const char *text, uint64_t *bytes)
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
        unit += tolower((unsigned char)unit[1]) == 'i' ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || size < 1 || size >= 0x1p62)
        return false;
    *bytes = (uint64_t)size;
    return true;
}

/* One that is too large comes out as UINT64_MAX, which no range includes. */
static bool parse_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end;
}

static bool parse_group(const char *text, uint64_t *gid)
{
    if (parse_number(text, gid))
        return *gid < (gid_t)-1;
    const struct group *group = getgrnam(text);
    if (group)
        *gid = group->gr_gid;
    return group != NULL;
}

static const struct setting_word *find_word(const struct setting *setting, const char *text)
{
    for (const struct setting_word *word = setting->words; word && word->text; word++)
        if (strcasecmp(text, word->text) == 0)
            return word;
    return NULL;
}

static bool parse_value(const struct setting *setting, const char *text, uint64_t *value)
{
    if (setting->kind == SETTING_GROUP)
        return parse_group(text, value);
    bool parsed = (setting->kind == SETTING_NUMBER && parse_number(text, value)) ||
                  (setting->kind == SETTING_SIZE && settings_parse_size(text, value));
    return parsed && *value >= setting->least && (!setting->most || *value <= setting->most);
}

static void describe_values(const struct setting *setting, FILE *out)
{
    if (setting->kind == SETTING_PATH)
        fprintf(out, "a path of 1 to %" PRIu64 " bytes", setting->most);
    else if (setting->kind == SETTING_GROUP)
        fputs("the name or number of a group of this machine", out);
    else if (setting->kind == SETTING_NUMBER)
        fprintf(out, "a number from %" PRIu64 " to %" PRIu64, setting->least, setting->most);
    else if (setting->kind == SETTING_SIZE && setting->most)
        fprintf(out, "a size from %" PRIu64 "K to %" PRIu64 "M", setting->least >> 10,
                setting->most >> 20);
    else if (setting->kind == SETTING_SIZE)
        fputs("a size such as 512M or 40G", out);
    for (const struct setting_word *word = setting->words; word && word->text; word++) {
        const char *before_last = setting->kind == SETTING_CHOICE ? " or " : ", or ";
        fprintf(out, "%s%s", !ftell(out) ? "" : word[1].text ? ", " : before_last, word->text);
    }
}

static bool refuse(const struct setting *setting, const char *text, struct error *err)
{
    char values[128] = "";
    FILE *out = fmemopen(values, sizeof values, "w");
    if (!out)
        return error_no_host_memory(err);
    describe_values(setting, out);
    fclose(out);
    return error_set(err, ERR_INVALID_PARAMS, "takes %s; got %s", values, quote_string(text).text);
}

bool setting_parse(const struct setting *setting, const char *text, struct settings *settings,
                   struct error *err)
{
    const struct setting_word *word = find_word(setting, text);
    if (setting->kind == SETTING_PATH) {
        if (!*text || strlen(text) > setting->most)
            return refuse(setting, text, err);
        strcpy(field(setting, settings), word ? "" : text);
        return true;
    }
    uint64_t value = word ? word->value : 0;
    if (!word && !parse_value(setting, text, &value))
        return refuse(setting, text, err);
    store(setting, settings, value);
    return true;
}

void settings_init(struct settings *settings)
{
    struct error err;
    for (int i = 0; i < SETTING_COUNT; i++)
        if (!setting_parse(&setting_table[i], setting_table[i].initial, settings, &err))
            abort();
}

static bool is_spelling_of(const char *text, const char *name)
{
    for (; *name; text++, name++)
        if ((*text == '_' ? '-' : tolower((unsigned char)*text)) != *name)
            return false;
    return !*text;
}

const struct setting *setting_find(const char *name)
{
    for (int i = 0; i < SETTING_COUNT; i++)
        if (is_spelling_of(name, setting_table[i].name))
            return &setting_table[i];
    return NULL;
}

bool setting_is_equal(const struct setting *setting, const struct settings *a,
                      const struct settings *b)
{
    return setting->kind == SETTING_PATH ? strcmp(field(setting, a), field(setting, b)) == 0
                                         : load(setting, a) == load(setting, b);
}

void setting_publish(const struct setting *setting, struct settings *live,
                     const struct settings *fresh)
{
    store(setting, live, load(setting, fresh));
}
