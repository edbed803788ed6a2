#include "server/persistence/eviction.h"

#include "runtime/arithmetic.h"
#include "runtime/fair_share.h"
#include "server/persistence/compaction.h"

#include <inttypes.h>

/* While compaction fails for lack of memory, updates are refused once the log exceeds this multiple
 * of its graph, plus this many bytes. */
enum { MOST_LOG_PER_GRAPH = 2, MOST_LOG_BEYOND = 1 << 20 };

/* A graph is tiny, and is evicted last, if it frees less than TINY_BYTES plus this fraction of the
 * shortage. */
enum { TINY_BYTES = 64 << 10, TINY_GRAPHS_PER_SHORTAGE = 64 };

static uint64_t reserve(const struct persistence *persistence)
{
    return persistence->host_memory->limit / RESERVE_DIVISOR;
}

bool eviction_is_vacant(const struct persistence *persistence, uint64_t freed)
{
    return budget_used(persistence->host_memory) <= freed + reserve(persistence) / 2;
}

static bool check_restore(const struct persistence *persistence, uint64_t needed, bool is_update,
                          struct error *err)
{
    uint64_t available = persistence->host_memory->limit - reserve(persistence);
    if (needed <= available)
        return true;
    error_set(err, ERR_OUT_OF_MEMORY,
              "after a restart, bringing this graph back from the disk would need %" PRIu64
              " bytes, but only %" PRIu64 " are to be had; nothing was changed, so give the daemon "
              "more memory, or %s",
              needed, available,
              is_update ? "try a smaller batch once its log has been compacted"
                        : "use persist=false");
    err->needed = needed;
    err->available = available;
    return limit_blame(err, LIMIT_HOST_MEMORY);
}

static bool check_log(struct persistence *persistence, const struct version *version,
                      uint64_t graph_bytes, struct error *err)
{
    const struct stored *stored = version->stored;
    uint64_t log_bytes = stored->entry.is.log_bytes;
    if (!stored->compaction_lacked_memory ||
        log_bytes <= MOST_LOG_PER_GRAPH * graph_bytes + MOST_LOG_BEYOND)
        return true;
    eviction_evict_one(persistence, (struct shortage){version});
    error_set(err, ERR_OUT_OF_MEMORY,
              "the log of %s has grown to %" PRIu64 " bytes, and compacting it lacks memory; "
              "nothing was changed, so retry, drop a graph or give the daemon more memory",
              quote_string(stored->entry.name).text, log_bytes);
    return limit_blame(err, LIMIT_HOST_MEMORY);
}

bool eviction_check_restorable(struct persistence *persistence, struct plan *plan,
                               struct footprint *own)
{
    const struct version *next = plan->next;
    *own = footprint_of(next->edges * (next->directed ? 1 : 2), &next->annotations);
    if (!plan->record.bytes)
        return check_restore(persistence, footprint_bytes(own), false, &plan->err);
    uint64_t graph_bytes = footprint_bytes(own);
    own->record_bytes = plan->record.length;
    own->relabelling_bytes = plan->record.relabelling_bytes;
    struct footprint all = plan->old->stored->footprint;
    footprint_cover(&all, *own);
    if (check_restore(persistence, footprint_bytes(&all), true, &plan->err) &&
        check_log(persistence, plan->old, graph_bytes, &plan->err))
        return true;
    compaction_start(persistence, plan->old);
    return false;
}

/* An update holds no version until its turn, and then needs the named one in memory. So a graph is
 * not idle while an update of it has begun. */
static bool is_idle(const struct persistence *persistence, const struct version *version)
{
    const struct stored *stored = version->stored;
    return stored && !stored->compaction && !stored->damage.kind && !version_is_on_disk(version) &&
           version->references == 1 &&
           !persistence->is_being_updated(persistence->context, version->name);
}

static uint64_t csr_bytes(const struct version *version, bool counts_engine)
{
    bool is_on_host = version->csr.image || version_is_out_of_core(version);
    return (is_on_host ? version_image_bytes(version) : 0) +
           (counts_engine ? version_engine_bytes(version) : 0);
}

/* An estimate. Jobs may have doubled the ids, labels and weights with flat copies and an order. */
static uint64_t held_bytes(const struct version *version, bool counts_engine)
{
    if (version_is_on_disk(version))
        return 0;
    struct footprint own = footprint_of(entry_arcs(&version->stored->entry), &version->annotations);
    return footprint_bytes(&own) - version_image_bytes(version) + csr_bytes(version, counts_engine);
}

static uint64_t freed_bytes(const struct persistence *persistence, const struct version *version,
                            struct shortage shortage)
{
    bool may_go = version != shortage.version && is_idle(persistence, version);
    return may_go ? held_bytes(version, shortage.is_on_engine) : 0;
}

/* Whether evicting all candidates could end the shortage. They free `total`, of which `own` is the
 * asker's. The estimates may be half the truth, and that must not keep a graph on the disk for
 * ever. So they count double where only the asker's graphs would go, or nothing else is in
 * memory. */
static bool may_be_enough(const struct persistence *persistence, struct shortage shortage,
                          uint64_t own, uint64_t total)
{
    return total >= shortage.bytes ||
           (!shortage.is_on_engine &&
            (2 * own >= shortage.bytes || eviction_is_vacant(persistence, 2 * total)));
}

bool eviction_evict_one(struct persistence *persistence, struct shortage shortage)
{
    const struct account *asker = shortage.version->ownership.owner;
    struct version *version, *chosen = NULL;
    uint64_t own = 0;
    TAILQ_FOREACH (version, &persistence->catalog->by_use, use_link)
        if (version->ownership.owner == asker)
            own += freed_bytes(persistence, version, shortage);
    /* The asker's other memory, such as jobs and graphs that are not stored. Another user loses a
     * graph only if they hold more than this, or if freeing it would not be enough. */
    uint64_t held = budget_used(&asker->host_memory);
    uint64_t in_graphs = own + held_bytes(shortage.version, false);
    held = minus(held, in_graphs);
    bool own_will_do = shortage.bytes && shortage.bytes <= own;
    bool needs_others = shortage.bytes > own + held;

    enum { OWN = 0, ANOTHERS = 1, TINY = 2, LAST = TINY + ANOTHERS };
    int best = shortage.bytes ? LAST + 1 : TINY;
    uint64_t total = 0;
    TAILQ_FOREACH (version, &persistence->catalog->by_use, use_link) {
        uint64_t freed = freed_bytes(persistence, version, shortage);
        if (!freed)
            continue;
        bool is_own = version->ownership.owner == asker;
        /* A CSR that was moved or is out of core may count in no user's budget. */
        bool holds_more = budget_used(&version->ownership.owner->host_memory) > held ||
                          csr_bytes(version, shortage.is_on_engine) > held;
        if (!is_own && (own_will_do || !(holds_more || needs_others)))
            continue;
        total += freed;
        bool is_tiny = freed < TINY_BYTES + shortage.bytes / TINY_GRAPHS_PER_SHORTAGE;
        int order = (is_own ? OWN : ANOTHERS) + (is_tiny ? TINY : 0);
        if (order < best) {
            best = order;
            chosen = version;
        }
    }
    if (!chosen || !may_be_enough(persistence, shortage, own, total))
        return false;
    catalog_evict(chosen);
    return true;
}
