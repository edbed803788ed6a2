#include "server/users/accounts.h"

#include <stdlib.h>

struct account *accounts_get(struct accounts *accounts, uid_t uid)
{
    struct account *account;
    LIST_FOREACH (account, &accounts->list, link)
        if (account->uid == uid)
            return account;
    if (!(account = calloc(1, sizeof *account)))
        return NULL;
    account->uid = uid;
    account->settings = accounts->settings;
    account->host_memory = budget_part(accounts->host_memory);
    account->borrower = borrower_of(&accounts->loans);
    tasks_init(&account->tasks);
    LIST_INSERT_HEAD(&accounts->list, account, link);
    return account;
}

void accounts_free(struct accounts *accounts)
{
    for (struct account *account = LIST_FIRST(&accounts->list), *next; account; account = next) {
        next = LIST_NEXT(account, link);
        queue_free(&account->awaiting_memory.jobs);
        queue_free(&account->awaiting_worker.jobs);
        free(account);
    }
    LIST_INIT(&accounts->list);
}
