#include "io/read/source/members.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static bool matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns != NULL;
}

bool path_could_be_graph(const char *path)
{
    static const char *const folders[] = {"__MACOSX/*", "*/__MACOSX/*", NULL};
    static const char *const anywhere[] = {".*",          "readme*",   "licen[cs]e*", "copying*",
                                           "meta.*",      "*.md",      "*.html",      "*.pdf",
                                           "desktop.ini", "thumbs.db", NULL};
    static const char *const network_repository[] = {
        "*.nodes",      "*.types",     "*.node_labels",  "*.node_attrs",  "*.link_labels",
        "*.link_attrs", "*.graph_idx", "*.graph_labels", "*.graph_attrs", NULL};
    const char *name = basename(path);
    return !matches_any(path, folders) && !matches_any(name, anywhere) &&
           !matches_any(name, network_repository);
}

struct owner owner_of(const char *path)
{
    static const char *const konect[] = {"ent.*", "rel.*", NULL};
    static const char *const suitesparse[] = {"_*.mtx", "_*.txt", NULL};
    struct owner owner = {""};
    if (strlen(path) >= sizeof owner.path)
        return owner;
    const char *name = basename(path), *folder = name - (name > path);
    while (folder > path && folder[-1] != '/')
        folder--;
    int place = (int)(name - path), stem = (int)(name - folder) - 1;
    /* KONECT has ent.NAME.* beside out.NAME, and SuiteSparse NAME/NAME_b.mtx beside NAME.mtx. */
    if (stem > 0 && strncmp(name, folder, (size_t)stem) == 0 &&
        matches_any(name + stem, suitesparse))
        snprintf(owner.path, sizeof owner.path, "%.*s.mtx", place + stem, path);
    else if (matches_any(name, konect))
        snprintf(owner.path, sizeof owner.path, "%.*sout.", place, path);
    return owner;
}

bool is_owner(const struct owner *owner, const char *path)
{
    return *owner->path && strncmp(path, owner->path, strlen(owner->path)) == 0;
}

void explain_archive(const char *path, struct error *err)
{
    static const char *const workbook[] = {
        "\\[Content_Types].xml", "docProps/*.xml", "xl/*", "_rels/*", "mimetype", NULL};
    static const char *const sparse[] = {"indices.npy", "indptr.npy", "row.npy",
                                         "offsets.npy", "coords.npy", NULL};
    if (err->kind == ERR_BAD_INPUT && matches_any(path, workbook))
        error_set(err, ERR_BAD_INPUT,
                  "the input is a workbook (such as Excel's .xlsx) or another office document, "
                  "which cannot be read; save the sheet as CSV");
    else if (err->kind == ERR_BAD_INPUT && matches_any(path, sparse))
        error_set(err, ERR_BAD_INPUT,
                  "the archive holds %s, as a SciPy sparse matrix (.npz) does, which cannot be "
                  "read; save it as Matrix Market with scipy.io.mmwrite()",
                  quote_string(path).text);
}
