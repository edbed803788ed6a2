#include "protocol/methods.h"
#include "server/base/settings.h"

#include <sys/un.h>
#include <syslog.h>

enum {
    MOST_WORKERS = 64,
    MOST_SOCKET_BYTES = sizeof((struct sockaddr_un *)0)->sun_path - 1,
    MOST_THINGS = 1 << 24,
    LEAST_REQUEST_BYTES = 1 << 10,
    MOST_REQUEST_BYTES = 1 << 30,
    LEAST_NESTING = 5,   /* A batch of requests with lists of edges. */
    MOST_NESTING = 2048, /* jansson's own limit. */
};

static const struct setting_word automatic[] = {{"auto", 0}, {0}};
static const struct setting_word off[] = {{"off", 0}, {0}};
static const struct setting_word unlimited[] = {{"unlimited", UNLIMITED}, {0}};
static const struct setting_word no_group[] = {{"none", NO_GROUP}, {0}};
static const struct setting_word engines[] = {
    {"auto", ENGINE_AUTO}, {"gpu", ENGINE_GPU}, {"cpu", ENGINE_CPU}, {0}};
static const struct setting_word levels[] = {{"error", LOG_ERR},     {"warning", LOG_WARNING},
                                             {"notice", LOG_NOTICE}, {"info", LOG_INFO},
                                             {"debug", LOG_DEBUG},   {0}};

#define AT(field) offsetof(struct settings, field)

const struct setting setting_table[] = {
    {"socket", AT(socket), SETTING_PATH, "auto",
     "Where to listen. auto is $GQD_SOCKET, $XDG_RUNTIME_DIR/gqd.sock or /run/gqd/gqd.sock. A "
     "socket from systemd overrides it.",
     .words = automatic, .most = MOST_SOCKET_BYTES},
    {"socket-group", AT(socket_group), SETTING_GROUP, "none",
     "A group whose members may connect. With none, only the daemon's user and root may. A socket "
     "from systemd keeps the group and mode that its unit gives it.",
     .words = no_group},
    {"engine", AT(engine), SETTING_CHOICE, "auto",
     "auto (the GPU if there is one), gpu or cpu. With gpu, a missing card is an error.",
     .words = engines},
    {"memory", AT(memory), SETTING_SIZE, "auto",
     "The budget for graphs and jobs. auto is 90% of what the card has free, or half the host's "
     "memory.",
     .words = automatic},
    {"host-memory", AT(host_memory), SETTING_SIZE, "auto",
     "The budget for input, ids, tables and graphs that are moved or hosted. auto is 40% of the "
     "host's memory.",
     .words = automatic},
    {"workers", AT(workers), SETTING_NUMBER, "auto",
     "Jobs that compute at once. auto is 8 on a GPU and 4 on the CPU.", .words = automatic,
     .least = 1, .most = MOST_WORKERS},
    {"state-dir", AT(state_dir), SETTING_PATH, "off",
     "Where graphs are stored, so that they outlive the daemon.", .words = off,
     .most = PATH_MAX - 1},
    {"http-port", AT(http_port), SETTING_NUMBER, "off",
     "A loopback port that serves /metrics and /healthz.", .words = off, .least = 1,
     .most = UINT16_MAX},
    {"http-socket", AT(http_socket), SETTING_PATH, "off",
     "A Unix socket that serves /metrics, /healthz and POST /rpc.", .words = off,
     .most = MOST_SOCKET_BYTES},

    {"log-level", AT(log_level), SETTING_CHOICE, "info",
     "error, warning, notice, info (adds a line for each job) or debug.", .words = levels,
     .reloads = true},
    {"idle-ms", AT(idle_ms), SETTING_NUMBER, "60000",
     "How long a client's pipe may stall, or a connection of http-socket lie idle.", .least = 1,
     .most = INT_MAX, .reloads = true},
    {"drain-ms", AT(drain_ms), SETTING_NUMBER, "30000",
     "How long jobs may go on after SIGTERM before they are cancelled.", .most = INT_MAX,
     .reloads = true},
    {"stall-ms", AT(stall_ms), SETTING_NUMBER, "120000",
     "How long a call to the engine may show no sign of life before the daemon counts as "
     "unhealthy and stops feeding the watchdog.",
     .least = 1, .most = INT_MAX, .reloads = true},
    {"admin-group", AT(admin_group), SETTING_GROUP, "none",
     "A group whose members are administrators, as root and the daemon's user always are.",
     .words = no_group, .reloads = true},
    {"max-connections", AT(max_connections), SETTING_NUMBER, "1024",
     "Connections of all users together.", .least = 1, .most = MOST_THINGS, .reloads = true},
    {"max-request-bytes", AT(max_request_bytes), SETTING_SIZE, "16M",
     "The length of one request line.", .least = LEAST_REQUEST_BYTES, .most = MOST_REQUEST_BYTES,
     .reloads = true},
    {"max-nesting", AT(max_nesting), SETTING_NUMBER, "64",
     "How deep a request's arrays and objects may nest.", .least = LEAST_NESTING,
     .most = MOST_NESTING, .reloads = true},
    {"max-decompressed", AT(max_decompressed), SETTING_SIZE, "64G",
     "What one compressed input may expand to.", .words = unlimited, .reloads = true},
    {"kept-results", AT(kept_results), SETTING_NUMBER, "4096",
     "Results of async jobs that are kept.", .least = 1, .most = MOST_THINGS, .reloads = true},
    {"kept-bytes", AT(kept_bytes), SETTING_SIZE, "512M", "The memory that kept results may take.",
     .reloads = true},

    {"user-connections", AT(user_connections), SETTING_NUMBER, "512", "Each user's connections.",
     .least = 1, .most = MOST_THINGS, .reloads = true},
    {"user-jobs", AT(user_jobs), SETTING_NUMBER, "8192", "Each user's unfinished jobs.", .least = 1,
     .most = MOST_THINGS, .reloads = true},
    {"user-priority", AT(user_priority), SETTING_NUMBER, "10",
     "The highest priority for a user who is not an administrator.", .most = MAX_PRIORITY,
     .reloads = true},
    {"user-memory", AT(user_memory), SETTING_SIZE, "unlimited",
     "Each user's share of the engine's memory.", .words = unlimited, .reloads = true},
    {"user-disk", AT(user_disk), SETTING_SIZE, "unlimited",
     "Each user's share of the state directory.", .words = unlimited, .reloads = true},
    {"user-descriptors", AT(user_descriptors), SETTING_NUMBER, "4096",
     "Descriptors that the daemon holds for each user.", .least = 1, .most = MOST_THINGS,
     .reloads = true},
    {"user-unread-bytes", AT(user_unread_bytes), SETTING_SIZE, "1G",
     "Replies that each user has not read yet.", .words = unlimited, .reloads = true},
};

_Static_assert(sizeof setting_table / sizeof *setting_table == SETTING_COUNT, "SETTING_COUNT");
