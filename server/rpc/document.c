/* While a thread parses, jansson's allocations on it are cut from the document's blocks. jansson's
 * lexer does not check every allocation, so a failure jumps out of the parser instead of giving it
 * NULL. Nothing leaks, since all that the parser holds is in the blocks. */
#include "server/rpc/document.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"

#include <setjmp.h>
#include <stdlib.h>

enum {
    LEAST_BLOCK_BYTES = 2 << 10, /* Enough for most requests. */
    MOST_BLOCK_BYTES = 4 << 20,
    ALIGNMENT = 8, /* jansson stores nothing wider than a pointer or a double. */
};

struct document_block {
    struct document_block *next;
    char bytes[];
};

struct parser {
    struct document *document;
    struct budget *budget;
    struct error *err;
    char *unused;
    size_t unused_bytes;
    jmp_buf escape;
};

static _Thread_local struct parser *active;

static void add_block(struct parser *parser, size_t least_bytes)
{
    struct document *document = parser->document;
    size_t bytes = smaller(document->bytes / 2, MOST_BLOCK_BYTES);
    bytes = larger(bytes, larger(least_bytes, LEAST_BLOCK_BYTES));
    struct document_block *block =
        counted_alloc(parser->budget, sizeof *block + bytes, parser->err);
    if (!block)
        longjmp(parser->escape, 1);
    block->next = document->blocks;
    document->blocks = block;
    document->bytes += COUNTED_OVERHEAD + sizeof *block + bytes;
    parser->unused = block->bytes;
    parser->unused_bytes = bytes;
}

static void *allocate(size_t bytes)
{
    if (!active)
        return malloc(bytes);
    bytes = round_up(bytes, ALIGNMENT);
    if (bytes > active->unused_bytes)
        add_block(active, bytes);
    active->unused += bytes;
    active->unused_bytes -= bytes;
    return active->unused - bytes;
}

static void release(void *memory)
{
    if (!active)
        free(memory);
}

void document_hook_allocator(void)
{
    json_set_alloc_funcs(allocate, release);
}

static void describe_syntax(const json_error_t *syntax, struct error *err)
{
    const char *advice = json_error_code(syntax) == json_error_numeric_overflow
                             ? "write an id beyond 2^63 - 1 as a string"
                             : "send one whole JSON text on each line";
    error_set(err, ERR_INVALID_REQUEST, "the request is not valid JSON at byte %d: %s; %s",
              syntax->position, quote_string(syntax->text).text, advice);
}

static json_t *load(struct parser *parser, const char *text, size_t length)
{
    if (setjmp(parser->escape))
        return NULL;
    json_error_t syntax;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &syntax);
    if (!root)
        describe_syntax(&syntax, parser->err);
    return root;
}

bool document_parse(struct document *document, const char *text, size_t length,
                    struct budget *budget, struct error *err)
{
    static struct budget unlimited = {.limit = UINT64_MAX};
    struct parser parser = {
        .document = document, .budget = budget ? budget : &unlimited, .err = err};
    active = &parser;
    document->root = load(&parser, text, length);
    active = NULL;
    if (document->root)
        return true;
    if (err->needed) { /* The refusal was of one block, but all before it go too. */
        err->needed += document->bytes;
        err->available += document->bytes;
    }
    document_free_blocks(document->blocks);
    *document = (struct document){0};
    return false;
}

void document_free_blocks(void *blocks)
{
    for (struct document_block *block = blocks, *next; block; block = next) {
        next = block->next;
        counted_free(block);
    }
}
