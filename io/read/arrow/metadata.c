#include "io/read/arrow/metadata.h"

#include "io/read/text/column_names.h"
#include "runtime/counted.h"

#include <nanoarrow/ipc/flatcc_generated.h>

#define IPC(name) org_apache_arrow_flatbuf_##name

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Arrow's numbers are read in place");

bool error_malformed_arrow(struct error *err, const char *detail)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the Arrow data is malformed: %s; check what wrote it, or fetch it again",
                     detail);
}

/* The fields of a flatbuffer may share their children, so that a kilobyte holds 2^40 of them, and
 * the generated verifier would visit each. These verifiers stop at as many as the bytes could list
 * without sharing, and leave out what is never read. A field is known by its number in the
 * format's schema, and flatcc limits the depth. */
static _Thread_local size_t fields_left;

static int verify_field(flatcc_table_verifier_descriptor_t *table)
{
    enum { NAME = 0, TYPE = 3, DICTIONARY = 4, CHILDREN = 5 };
    if (fields_left == 0)
        return true;
    fields_left--;
    bool failed =
        flatcc_verify_string_field(table, NAME, false) ||
        flatcc_verify_union_field(table, TYPE, true, IPC(Type_union_verifier)) ||
        flatcc_verify_table_field(table, DICTIONARY, false, IPC(DictionaryEncoding_verify_table)) ||
        flatcc_verify_table_vector_field(table, CHILDREN, false, verify_field);
    /* flatcc makes a failed call twice, which would double the time at every level above it. */
    fields_left = failed ? 0 : fields_left;
    return failed;
}

static int verify_schema(flatcc_table_verifier_descriptor_t *table)
{
    enum { ENDIANNESS = 0, FIELDS = 1 };
    return flatcc_verify_field(table, ENDIANNESS, sizeof(int16_t), sizeof(int16_t)) ||
           flatcc_verify_table_vector_field(table, FIELDS, false, verify_field);
}

static int verify_header(flatcc_union_verifier_descriptor_t *header)
{
    if (header->type == IPC(MessageHeader_Schema))
        return flatcc_verify_union_table(header, verify_schema);
    return (header->type != IPC(MessageHeader_RecordBatch) &&
            header->type != IPC(MessageHeader_DictionaryBatch)) ||
           IPC(MessageHeader_union_verifier)(header);
}

static int verify_message(flatcc_table_verifier_descriptor_t *table)
{
    enum { VERSION = 0, HEADER = 2, BODY_LENGTH = 3 };
    return flatcc_verify_field(table, VERSION, sizeof(int16_t), sizeof(int16_t)) ||
           flatcc_verify_union_field(table, HEADER, true, verify_header) ||
           flatcc_verify_field(table, BODY_LENGTH, sizeof(int64_t), sizeof(int64_t));
}

static int verify_blocks(flatcc_table_verifier_descriptor_t *table, flatbuffers_voffset_t field)
{
    return flatcc_verify_vector_field(table, field, false, sizeof(struct arrow_block),
                                      sizeof(int64_t), UINT32_MAX / sizeof(struct arrow_block));
}

static int verify_footer(flatcc_table_verifier_descriptor_t *table)
{
    enum { VERSION = 0, SCHEMA = 1, DICTIONARIES = 2, BATCHES = 3 };
    return flatcc_verify_field(table, VERSION, sizeof(int16_t), sizeof(int16_t)) ||
           flatcc_verify_table_field(table, SCHEMA, true, verify_schema) ||
           verify_blocks(table, DICTIONARIES) || verify_blocks(table, BATCHES);
}

static bool verify(const void *bytes, size_t length, flatcc_table_verifier_f *root,
                   struct error *err)
{
    fields_left = length / sizeof(flatbuffers_uoffset_t);
    return flatcc_verify_table_as_root(bytes, length, NULL, root) == flatcc_verify_ok ||
           error_malformed_arrow(err, "a header is damaged, or nests columns too deeply");
}

/* The buffers are those of the column itself, without its children's. */
static const struct {
    struct arrow_type type;
    uint8_t buffers;
} types[] = {
    [IPC(Type_Null)] = {{ARROW_NULLS, "null"}, 0},
    [IPC(Type_Int)] = {{ARROW_INTEGERS, "integer"}, 2},
    [IPC(Type_Decimal)] = {{ARROW_INTEGERS, "decimal", .is_signed = true}, 2},
    [IPC(Type_FloatingPoint)] = {{ARROW_REALS, "float"}, 2},
    [IPC(Type_Utf8)] = {{ARROW_STRINGS, "string", sizeof(int32_t)}, 3},
    [IPC(Type_Binary)] = {{ARROW_STRINGS, "binary", sizeof(int32_t)}, 3},
    [IPC(Type_LargeUtf8)] = {{ARROW_STRINGS, "string", sizeof(int64_t)}, 3},
    [IPC(Type_LargeBinary)] = {{ARROW_STRINGS, "binary", sizeof(int64_t)}, 3},
    [IPC(Type_Utf8View)] = {{ARROW_STRING_VIEWS, "string", 16}, 2},
    [IPC(Type_BinaryView)] = {{ARROW_STRING_VIEWS, "binary", 16}, 2},
    [IPC(Type_Bool)] = {{.name = "boolean"}, 2},
    [IPC(Type_Date)] = {{.name = "date"}, 2},
    [IPC(Type_Time)] = {{.name = "time"}, 2},
    [IPC(Type_Timestamp)] = {{.name = "timestamp"}, 2},
    [IPC(Type_Interval)] = {{.name = "interval"}, 2},
    [IPC(Type_Duration)] = {{.name = "duration"}, 2},
    [IPC(Type_FixedSizeBinary)] = {{.name = "fixed-size binary"}, 2},
    [IPC(Type_List)] = {{.name = "list"}, 2},
    [IPC(Type_LargeList)] = {{.name = "list"}, 2},
    [IPC(Type_ListView)] = {{.name = "list"}, 3},
    [IPC(Type_LargeListView)] = {{.name = "list"}, 3},
    [IPC(Type_FixedSizeList)] = {{.name = "list"}, 1},
    [IPC(Type_Map)] = {{.name = "map"}, 2},
    [IPC(Type_Struct_)] = {{.name = "struct"}, 1},
    [IPC(Type_Union)] = {{.name = "union"}, 1},
    [IPC(Type_RunEndEncoded)] = {{.name = "run-end encoded"}, 0},
};

static struct arrow_type with_bits(struct arrow_type type, int32_t bits)
{
    if (bits < 8 || bits > 128 || (bits & (bits - 1)))
        return (struct arrow_type){.name = bits == 256 ? "decimal256" : "number of odd width"};
    type.bytes = (uint32_t)bits / 8;
    return type;
}

static struct arrow_type integer_type(IPC(Int_table_t) integer)
{
    struct arrow_type type = types[IPC(Type_Int)].type;
    type.is_signed = !integer || IPC(Int_is_signed)(integer);
    return with_bits(type, integer ? IPC(Int_bitWidth)(integer) : 32);
}

static struct arrow_type type_of(IPC(Field_table_t) field)
{
    struct arrow_type type = types[IPC(Field_type_type)(field)].type;
    const void *details = IPC(Field_type)(field);
    switch (IPC(Field_type_type)(field)) {
    case IPC(Type_Int):
        return integer_type(details);
    case IPC(Type_Decimal):
        type.scale = IPC(Decimal_scale)(details);
        return with_bits(type, IPC(Decimal_bitWidth)(details));
    case IPC(Type_FloatingPoint):
        if (IPC(FloatingPoint_precision)(details) == IPC(Precision_SINGLE))
            return with_bits(type, 32);
        if (IPC(FloatingPoint_precision)(details) == IPC(Precision_DOUBLE))
            return with_bits(type, 64);
        return (struct arrow_type){.name = "float16"};
    default:
        return type;
    }
}

/* Adds what a batch lists for the field and its children. */
static bool measure(IPC(Field_table_t) field, IPC(MetadataVersion_enum_t) version,
                    struct arrow_extent *extent, struct error *err)
{
    size_t type = IPC(Field_type_type)(field);
    if (type >= sizeof types / sizeof *types || !types[type].type.name)
        return error_set(err, ERR_BAD_INPUT,
                         "the Arrow table has a column of a type that is not known; leave out the "
                         "columns that are not needed");
    extent->nodes++;
    if (IPC(Field_dictionary)(field)) {
        extent->buffers += types[IPC(Type_Int)].buffers;
        return true;
    }
    extent->buffers += types[type].buffers;
    extent->view_columns += types[type].type.kind == ARROW_STRING_VIEWS;
    if (type == IPC(Type_Union))
        extent->buffers += (IPC(Union_mode)(IPC(Field_type)(field)) == IPC(UnionMode_Dense)) +
                           (version == IPC(MetadataVersion_V4));
    IPC(Field_vec_t) children = IPC(Field_children)(field);
    for (size_t i = 0; i < IPC(Field_vec_len)(children); i++)
        if (!measure(IPC(Field_vec_at)(children, i), version, extent, err))
            return false;
    return true;
}

static const char *name_of(IPC(Field_vec_t) fields, size_t position)
{
    const char *name = IPC(Field_name)(IPC(Field_vec_at)(fields, position));
    return name ? name : "";
}

static bool make_header(IPC(Field_vec_t) fields, struct arrow_schema *schema, struct budget *budget,
                        struct error *err)
{
    static const char pandas_index[] = "__index_level_";
    size_t count = schema->field_count, length = 0;
    while (count > 1 && !strncmp(name_of(fields, count - 1), pandas_index, strlen(pandas_index)))
        count--;
    for (size_t i = 0; i < count && length <= READ_MAX_LINE_BYTES; i++)
        length += strlen(name_of(fields, i)) + strlen("\"\",");
    if (length > READ_MAX_LINE_BYTES)
        return error_set(err, ERR_BAD_INPUT,
                         "the names of the Arrow table's columns are longer than %d bytes; leave "
                         "out the columns that are not needed",
                         READ_MAX_LINE_BYTES);
    char *end = schema->names = counted_alloc(budget, length + 1 + LINES_PADDING, err);
    if (!end)
        return false;
    for (size_t i = 0; i < count; i++)
        end = put_column_name(end, name_of(fields, i), strlen(name_of(fields, i)));
    schema->header = row_of_column_names(schema->names, end);
    return true;
}

static bool decode_schema(IPC(Schema_table_t) from, IPC(MetadataVersion_enum_t) version,
                          struct arrow_schema *schema, struct budget *budget, struct error *err)
{
    if (version != IPC(MetadataVersion_V4) && version != IPC(MetadataVersion_V5))
        return error_malformed_arrow(err, "the version of its format is neither 4 nor 5");
    if (IPC(Schema_endianness)(from) != IPC(Endianness_Little))
        return error_set(err, ERR_BAD_INPUT,
                         "the Arrow data is big-endian; write it again on this machine");
    IPC(Field_vec_t) fields = IPC(Schema_fields)(from);
    schema->field_count = (uint32_t)IPC(Field_vec_len)(fields);
    if (schema->field_count == 0)
        return error_set(err, ERR_BAD_INPUT, "the Arrow table has no columns; check what wrote it");
    if (!make_header(fields, schema, budget, err) ||
        !COUNTED_GROW(budget, schema->fields, schema->field_count, err))
        return false;
    for (size_t i = 0; i < schema->field_count; i++) {
        IPC(Field_table_t) field = IPC(Field_vec_at)(fields, i);
        struct arrow_field *into = &schema->fields[i];
        into->before = schema->extent;
        if (!measure(field, version, &schema->extent, err))
            return false;
        into->type = type_of(field);
        IPC(DictionaryEncoding_table_t) encoding = IPC(Field_dictionary)(field);
        if (!encoding)
            continue;
        into->dictionary = IPC(DictionaryEncoding_id)(encoding);
        into->index = integer_type(IPC(DictionaryEncoding_indexType)(encoding));
        if (into->index.kind != ARROW_INTEGERS || into->index.bytes > sizeof(int64_t))
            return error_malformed_arrow(err, "the indexes of a dictionary have no valid width");
    }
    return true;
}

void arrow_schema_free(struct arrow_schema *schema)
{
    counted_free(schema->fields);
    counted_free(schema->names);
}

bool arrow_decode_schema(const void *bytes, size_t length, struct arrow_schema *schema,
                         struct budget *budget, struct error *err)
{
    if (!verify(bytes, length, verify_message, err))
        return false;
    IPC(Message_table_t) message = IPC(Message_as_root)(bytes);
    if (IPC(Message_header_type)(message) != IPC(MessageHeader_Schema))
        return error_malformed_arrow(err, "it does not start with a schema");
    return decode_schema(IPC(Message_header)(message), IPC(Message_version)(message), schema,
                         budget, err);
}

bool arrow_decode_footer(const void *bytes, size_t length, struct arrow_footer *footer,
                         struct arrow_schema *schema, struct budget *budget, struct error *err)
{
    if (!verify(bytes, length, verify_footer, err))
        return false;
    IPC(Footer_table_t) from = IPC(Footer_as_root)(bytes);
    IPC(Block_vec_t)
    lists[] = {[ARROW_DICTIONARY] = IPC(Footer_dictionaries)(from),
               [ARROW_BATCH] = IPC(Footer_recordBatches)(from)};
    for (size_t kind = ARROW_DICTIONARY; kind <= ARROW_BATCH; kind++) {
        footer->blocks[kind] = (const void *)lists[kind];
        footer->counts[kind] = IPC(Block_vec_len)(lists[kind]);
    }
    return decode_schema(IPC(Footer_schema)(from), IPC(Footer_version)(from), schema, budget, err);
}

static bool decode_batch(IPC(RecordBatch_table_t) batch, struct arrow_message *message,
                         struct error *err)
{
    if (!batch)
        return error_malformed_arrow(err, "a dictionary has no data");
    IPC(FieldNode_vec_t) nodes = IPC(RecordBatch_nodes)(batch);
    IPC(Buffer_vec_t) buffers = IPC(RecordBatch_buffers)(batch);
    flatbuffers_int64_vec_t view_buffers = IPC(RecordBatch_variadicBufferCounts)(batch);
    message->rows = (uint64_t)IPC(RecordBatch_length)(batch);
    message->nodes = (const void *)nodes;
    message->buffers = (const void *)buffers;
    message->view_buffers = (const void *)view_buffers;
    message->extent =
        (struct arrow_extent){IPC(FieldNode_vec_len)(nodes), IPC(Buffer_vec_len)(buffers),
                              flatbuffers_int64_vec_len(view_buffers)};

    IPC(BodyCompression_table_t) compression = IPC(RecordBatch_compression)(batch);
    if (!compression)
        return true;
    IPC(CompressionType_enum_t) codec = IPC(BodyCompression_codec)(compression);
    message->codec = codec == IPC(CompressionType_ZSTD) ? ARROW_ZSTD : ARROW_LZ4;
    return ((codec == IPC(CompressionType_ZSTD) || codec == IPC(CompressionType_LZ4_FRAME)) &&
            IPC(BodyCompression_method)(compression) == IPC(BodyCompressionMethod_BUFFER)) ||
           error_malformed_arrow(err, "its compression is neither LZ4 nor ZSTD");
}

bool arrow_decode_message(const void *bytes, size_t length, struct arrow_message *message,
                          struct error *err)
{
    if (!verify(bytes, length, verify_message, err))
        return false;
    IPC(Message_table_t) from = IPC(Message_as_root)(bytes);
    const void *header = IPC(Message_header)(from);
    *message = (struct arrow_message){ARROW_BATCH, (uint64_t)IPC(Message_bodyLength)(from)};
    if (IPC(Message_header_type)(from) == IPC(MessageHeader_RecordBatch))
        return decode_batch(header, message, err);
    if (IPC(Message_header_type)(from) != IPC(MessageHeader_DictionaryBatch))
        return error_malformed_arrow(err, "it has something else where a batch should be");
    message->kind = ARROW_DICTIONARY;
    message->dictionary = IPC(DictionaryBatch_id)(header);
    message->is_delta = IPC(DictionaryBatch_isDelta)(header);
    return decode_batch(IPC(DictionaryBatch_data)(header), message, err);
}
