#include "server/access/rights.h"

#include "protocol/spelling.h"
#include "server/rpc/client.h"
#include "server/service/server.h"

#include <string.h>

enum { MAX_SEARCHED_BYTES = 16 * MAX_USER_GRAPHS }; /* Of names, for one suggestion. */

bool rights_cover_daemon(const struct client *client)
{
    return client->peer->uid == 0 || client->peer->uid == client->server->uid;
}

bool rights_administer(const struct client *client)
{
    uint64_t group = client->server->settings->admin_group;
    return rights_cover_daemon(client) ||
           (group != NO_GROUP && credentials_have_group(client->peer, (gid_t)group));
}

bool rights_act_for(const struct client *client, uid_t owner)
{
    return client->peer->uid == owner || rights_administer(client);
}

bool rights_allow(const struct client *client, enum right right, const struct version *version)
{
    return (right == RIGHT_READ && version->ownership.is_shared) ||
           rights_act_for(client, version->ownership.owner);
}

/* Only a name that graph.list would show this client. Those that sort nearest are tried first, and
 * among very many long ones the rest are not. */
static void suggest_graph(const struct client *client, const char *name, struct error *err)
{
    const struct catalog *catalog = &client->server->catalog;
    struct guess guess = guess_begin(name);
    size_t middle = catalog_position(catalog, name), searched = 0;
    for (size_t step = 0; step < 2 * catalog->count && searched < MAX_SEARCHED_BYTES; step++) {
        size_t at = step % 2 ? middle - 1 - step / 2 : middle + step / 2; /* May wrap below 0. */
        if (at >= catalog->count || !rights_allow(client, RIGHT_READ, catalog->named[at]))
            continue;
        guess_consider(&guess, catalog->named[at]->name);
        searched += strlen(catalog->named[at]->name);
    }
    if (!guess.meant)
        return;
    error_set(err, ERR_NOT_FOUND, "there is no graph %s; did you mean %s?", quote_string(name).text,
              quote_string(guess.meant).text);
    error_name_missing(err, "graph", name, strlen(name));
}

struct version *rights_find_graph(const struct client *client, enum right right, const char *name,
                                  struct error *err)
{
    struct version *version = catalog_find(&client->server->catalog, name, err);
    if (!version)
        suggest_graph(client, name, err);
    if (!version || rights_allow(client, right, version))
        return version;
    error_set(err, ERR_DENIED, "the graph %s is another user's; %s", quote_string(name).text,
              right == RIGHT_READ ? "ask its owner to load it with shared=true"
                                  : "only its owner or an administrator may change it");
    return NULL;
}

struct version *rights_acquire_graph(const struct client *client, enum right right,
                                     const char *name, struct error *err)
{
    return rights_find_graph(client, right, name, err)
               ? catalog_acquire(&client->server->catalog, name, err)
               : NULL;
}

bool rights_check_name(const struct client *client, const char *name, bool replace,
                       struct error *err)
{
    const struct version *old = catalog_find(&client->server->catalog, name, &(struct error){0});
    if (old && !rights_allow(client, RIGHT_CHANGE, old))
        return error_set(err, replace ? ERR_DENIED : ERR_EXISTS,
                         "there is a graph %s already, and it is another user's; choose another "
                         "name",
                         quote_string(name).text);
    const struct catalog *catalog = &client->server->catalog;
    return (old || catalog_check_new_name(catalog, client->peer->uid, err)) &&
           catalog_accepts(catalog, name, replace, err);
}

/* Not even root may: its files would be opened with another user's rights, and created as theirs.
 */
bool rights_check_path(const struct client *client, const char *parameter, struct error *err)
{
    return client->peer->uid == client->server->uid ||
           error_set(err, ERR_DENIED,
                     "a path in '%s' is for the daemon's own user only; pass a descriptor",
                     parameter);
}
