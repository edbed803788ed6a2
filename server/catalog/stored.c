#include "server/catalog/stored.h"

#include "server/base/log.h"

#include <string.h>

void stored_note_damage(struct stored *stored, const struct error *damage)
{
    if (strcmp(stored->damage.message, damage->message) != 0)
        log_error("%s", damage->message);
    stored->damage = *damage;
}
