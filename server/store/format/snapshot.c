#include "server/store/format/snapshot.h"

#include "runtime/arithmetic.h"
#include "server/store/format/parts.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT = 1 };
enum { IS_DIRECTED = 1, IS_WEIGHTED = 2, KNOWN_FLAGS = 3 };

/* Every format starts so, whatever follows. */
struct preamble {
    char magic[8];
    uint32_t format;
};

struct header {
    struct preamble preamble;
    uint32_t flags;
    uint64_t stamp, vertices, arcs;
};

static const struct preamble OURS = {{'G', 'Q', 'D', 'S', 'N', 'A', 'P', '\n'}, FORMAT};

void snapshot_free(struct snapshot *snapshot)
{
    graph_image_free(snapshot->image);
    snapshot->image = NULL;
    annotations_free(&snapshot->annotations);
}

static bool put_all(struct fields *fields, const struct snapshot *snapshot, uint64_t stamp)
{
    const struct graph_image *image = snapshot->image;
    const struct annotations *annotations = &snapshot->annotations;
    struct header header = {
        OURS, (image->directed ? IS_DIRECTED : 0) | (annotations->weights ? IS_WEIGHTED : 0), stamp,
        image->vertices, image->arcs};
    if (!fields_put(fields, &header, sizeof header))
        return false;
    fields->salt = stamp;
    struct host_work work = fields->work;
    return put_lists(fields, image) && put_ids(fields, annotations->ids) &&
           property_flatten(annotations->labels, work) &&
           put_labels(fields, labels_of(annotations->labels), image->vertices) &&
           (!annotations->weights || put_weights(fields, annotations->weights));
}

bool snapshot_measure(const struct snapshot *snapshot, uint64_t *bytes, struct host_work work)
{
    struct fields fields = {FIELDS_MEASURED, .work = work};
    bool ok = put_all(&fields, snapshot, 0);
    *bytes = fields.offset;
    return ok;
}

bool snapshot_write(int fd, const struct snapshot *snapshot, uint64_t stamp, struct host_work work)
{
    return put_all(&(struct fields){FIELDS_IN_FILE, fd, .work = work}, snapshot, stamp);
}

/* What a short file lacks is left as zeros. */
static bool peek(int fd, struct preamble *preamble)
{
    *preamble = (struct preamble){0};
    return pread(fd, preamble, sizeof *preamble, 0) >= 0;
}

bool snapshot_is_recognised(int fd)
{
    struct preamble found;
    return peek(fd, &found) && (memcmp(&found, &OURS, sizeof found) == 0 ||
                                memcmp(&found, &(struct preamble){0}, sizeof found) == 0);
}

static bool get_header(struct fields *fields, uint64_t stamp, struct header *header)
{
    struct stat status;
    struct preamble found;
    if (fstat(fields->fd, &status) != 0 || !peek(fields->fd, &found))
        return fields_require(fields, false, strerror(errno));
    fields->end = (uint64_t)status.st_size;
    if (memcmp(found.magic, OURS.magic, sizeof found.magic) != 0 || found.format == 0)
        return fields_require(fields, false, "it does not start as a snapshot does");
    if (found.format > FORMAT)
        return error_set(fields->work.err, ERR_STORAGE,
                         "it has format %u, from a later release of gqd; this one reads format %d",
                         found.format, FORMAT);
    if (!fields_get(fields, header, sizeof *header))
        return false;
    fields->salt = header->stamp;
    return fields_require(fields, !stamp || stamp == header->stamp,
                          "it is the snapshot of another graph") &&
           fields_require(fields, header->flags <= KNOWN_FLAGS && header->vertices <= MAX_VERTICES,
                          "its header is impossible") &&
           fields_expect(fields, header->vertices, sizeof(uint64_t)) &&
           fields_expect(fields, header->arcs, sizeof(uint32_t));
}

bool snapshot_summary(int fd, uint64_t stamp, struct error *err)
{
    struct fields fields = {FIELDS_IN_FILE, fd,
                            .work = {.control = &(struct control){0}, .err = err}};
    return get_header(&fields, stamp, &(struct header){0});
}

static struct graph_image *new_image(const struct header *header,
                                     const struct snapshot_options *options, struct host_work work)
{
    uint32_t vertices = (uint32_t)header->vertices;
    struct graph_image *image =
        graph_image_new(work.budget, larger(vertices, options->most_vertices),
                        header->arcs + options->spare_arcs, header->flags & IS_DIRECTED, work.err);
    if (image) {
        image->vertices = vertices;
        image->arcs = header->arcs;
        image->neighbours += options->spare_arcs;
    }
    return image;
}

static bool get_annotations(struct fields *fields, const struct header *header,
                            struct snapshot *snapshot)
{
    struct annotations *annotations = &snapshot->annotations;
    return (annotations->ids = get_ids(fields)) &&
           fields_require(fields, ids_count(annotations->ids) == header->vertices,
                          "it does not have one id for each vertex") &&
           get_labels(fields, snapshot->image->vertices, &annotations->labels) &&
           (!(header->flags & IS_WEIGHTED) ||
            (annotations->weights = get_weights(fields, snapshot->image))) &&
           fields_expect_end(fields);
}

bool snapshot_read(int fd, const struct snapshot_options *options, struct snapshot *snapshot,
                   struct host_work work)
{
    struct fields fields = {FIELDS_IN_FILE, fd, .ignores_checksums = options->ignores_checksums,
                            .work = work};
    struct header header = {0};
    *snapshot = (struct snapshot){0};
    bool ok = get_header(&fields, options->stamp, &header) &&
              (snapshot->image = new_image(&header, options, work)) &&
              get_lists(&fields, snapshot->image) &&
              (options->only_lists || get_annotations(&fields, &header, snapshot));
    if (!ok)
        snapshot_free(snapshot);
    return ok;
}
