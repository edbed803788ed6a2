/* What an operator can set. The file, the flags, --help and the checks all come from one table.
 *
 * Any thread may read any field at any time. The plain ones never change once the server is open.
 * The _Atomic ones change on a reload, one by one, so read such a field once into a local variable
 * if two uses of it must agree. A limit may fall below what is already in use. */
#pragma once

#include "runtime/error.h"

#include <limits.h>

enum engine_choice { ENGINE_AUTO, ENGINE_GPU, ENGINE_CPU };

#define UNLIMITED UINT64_MAX
#define NO_GROUP UINT64_MAX

struct settings {
    char socket[PATH_MAX];      /* Empty for the usual place. */
    uint64_t socket_group;      /* A gid_t, or NO_GROUP. */
    uint64_t engine;            /* An enum engine_choice. */
    uint64_t memory;            /* 0 leaves it to the engine. */
    uint64_t host_memory;       /* 0 for a fraction of what the host has. */
    uint64_t workers;           /* 0 leaves it to the engine. */
    char state_dir[PATH_MAX];   /* Empty if nothing is stored. */
    uint64_t http_port;         /* 0 for none. */
    char http_socket[PATH_MAX]; /* Empty for none. */

    _Atomic uint64_t log_level;                   /* A priority of <syslog.h>. */
    _Atomic uint64_t idle_ms, drain_ms, stall_ms; /* At most INT_MAX. */
    _Atomic uint64_t admin_group;                 /* A gid_t, or NO_GROUP. */
    _Atomic uint64_t max_connections, max_request_bytes, max_nesting;
    _Atomic uint64_t max_decompressed; /* May be UNLIMITED. */
    _Atomic uint64_t kept_results, kept_bytes;

    _Atomic uint64_t user_connections, user_jobs, user_descriptors;
    _Atomic int64_t user_priority;                              /* 0 to MAX_PRIORITY. */
    _Atomic uint64_t user_memory, user_disk, user_unread_bytes; /* May be UNLIMITED. */
};

enum setting_kind { SETTING_PATH, SETTING_NUMBER, SETTING_SIZE, SETTING_GROUP, SETTING_CHOICE };

struct setting_word {
    const char *text;
    uint64_t value;
};

struct setting {
    const char *name;
    size_t offset; /* In struct settings. */
    enum setting_kind kind;
    const char *initial;              /* The default, as an operator would write it. */
    const char *help;                 /* A sentence or two. */
    const struct setting_word *words; /* Values that have names; ends with a zeroed one. */
    uint64_t least, most; /* The value, or a path's length. A size may have no `most`. */
    bool reloads;
};

enum { SETTING_COUNT = 27 };
extern const struct setting setting_table[];

void settings_init(struct settings *settings);

/* Takes any letter case, and '_' for '-'. NULL if there is none. */
const struct setting *setting_find(const char *name);
/* The message goes on from the setting's name: "takes ...; got ...". */
bool setting_parse(const struct setting *setting, const char *text, struct settings *settings,
                   struct error *err);
bool setting_is_equal(const struct setting *setting, const struct settings *a,
                      const struct settings *b);
/* Requires setting->reloads. Other threads may be reading `live`. */
void setting_publish(const struct setting *setting, struct settings *live,
                     const struct settings *fresh);

/* Such as "512M", "1.5GiB" or "4096". Units are powers of 1,024. False if it is none, or 0. */
bool settings_parse_size(const char *text, uint64_t *bytes);
