/*   stream  = 04 0B "streamtyped" int(1000) group*
 *   group   = string value*                          one value for each type that the string
 * encodes int     = the byte itself | 81 int16 | 82 int32 | 87 int64 string  = 85 | 84 int(length)
 * bytes | reference class   = 85 | 84 string(name) int(version) class | reference object  = 85 | 84
 * class group* 86 | reference
 *
 * A reference is an int, counted from -110. Strings have one table; objects, classes and C strings
 * share another, and take their place in it before their parts are read. */
#include "import/instruments/archive/typedstream.h"

#include "core/base/spelt.h"

#include <ctype.h>

#define MAX_DEPTH 256
#define MAX_CLASS_DEPTH 32
#define MAX_ENCODING_BYTES 256
#define MAX_VALUES 100000000

#define FIRST_REFERENCE (-110)

enum ts_tag {
    TAG_INT16 = 0x81,
    TAG_INT32 = 0x82,
    TAG_REAL = 0x83,
    TAG_NEW = 0x84,
    TAG_NIL = 0x85,
    TAG_END = 0x86,
    TAG_INT64 = 0x87,
};

/* One of these is set. */
struct ts_slot {
    struct ts_object *object;
    struct ts_class *class;
    struct text string;
};

struct ts_reader {
    struct typedstream *stream;
    struct bytes in;
    size_t size_bytes;
    ARRAY(struct text) strings;
    ARRAY(struct ts_value) pending; /* the values so far of the objects being read */
    size_t value_count, empty_count;
    int depth;
    const char *fault;
    size_t fault_offset;
};

bool typedstream_has_signature(struct text head)
{
    return text_starts_with(head, "\4\13streamtyped") || text_starts_with(head, "\4\13typedstream");
}

/* Reading on after this gives zeros, which ends every loop. */
static void fail(struct ts_reader *reader, const char *fault)
{
    if (!reader->in.failed) {
        reader->fault = fault;
        reader->fault_offset = reader->size_bytes - reader->in.left;
    }
    reader->in = (struct bytes){.failed = true};
}

static bool take_tag(struct bytes *in, enum ts_tag tag)
{
    return in->left && *in->next == tag && bytes_u8(in);
}

int64_t ts_read_integer(struct bytes *in)
{
    const uint8_t head = bytes_u8(in);
    if (head == TAG_INT64)
        return (int64_t)bytes_le64(in);
    if (head == TAG_INT32)
        return (int32_t)bytes_le32(in);
    if (head != TAG_INT16)
        return head < 0x80 ? head : head - 0x100;
    const uint8_t low = bytes_u8(in);
    return (int16_t)(low | bytes_u8(in) << 8);
}

static struct text read_counted(struct ts_reader *reader)
{
    return bytes_take(&reader->in, (uint64_t)ts_read_integer(&reader->in));
}

static bool read_reference(struct ts_reader *reader, size_t count, size_t *position)
{
    *position = (size_t)((uint64_t)ts_read_integer(&reader->in) - (uint64_t)FIRST_REFERENCE);
    if (*position >= count)
        fail(reader, "a reference leads nowhere");
    return !reader->in.failed;
}

static struct ts_slot read_shared_reference(struct ts_reader *reader)
{
    size_t position;
    return read_reference(reader, reader->stream->shared.count, &position)
               ? reader->stream->shared.items[position]
               : (struct ts_slot){0};
}

static struct text read_string(struct ts_reader *reader)
{
    if (take_tag(&reader->in, TAG_NIL))
        return NO_TEXT;
    if (take_tag(&reader->in, TAG_NEW)) {
        const struct text string = read_counted(reader);
        ARRAY_PUSH(&reader->strings, string);
        return string;
    }
    size_t position;
    return read_reference(reader, reader->strings.count, &position)
               ? reader->strings.items[position]
               : NO_TEXT;
}

static struct text read_c_string(struct ts_reader *reader)
{
    if (take_tag(&reader->in, TAG_NIL))
        return NO_TEXT;
    if (!take_tag(&reader->in, TAG_NEW))
        return read_shared_reference(reader).string;
    const struct text string = read_string(reader);
    ARRAY_PUSH(&reader->stream->shared, (struct ts_slot){.string = string});
    return string;
}

static const struct ts_class *read_class(struct ts_reader *reader, int depth)
{
    if (take_tag(&reader->in, TAG_NIL))
        return NULL;
    if (!take_tag(&reader->in, TAG_NEW)) {
        const struct ts_class *known = read_shared_reference(reader).class;
        if (known && known->depth)
            return known;
        fail(reader, "a class is not a class, or inherits from itself");
        return NULL;
    }
    struct ts_class *class = xcalloc(1, sizeof *class);
    ARRAY_PUSH(&reader->stream->shared, (struct ts_slot){.class = class});
    class->name = read_string(reader);
    class->version = ts_read_integer(&reader->in);
    class->superclass = depth < MAX_CLASS_DEPTH ? read_class(reader, depth + 1) : NULL;
    class->depth = 1 + (class->superclass ? class->superclass->depth : 0);
    if (class->depth > MAX_CLASS_DEPTH)
        fail(reader, "classes nest deeper than the limit of " SPELT(MAX_CLASS_DEPTH));
    return class;
}

static struct ts_value read_value(struct ts_reader *reader, struct text *encoding);

static void read_group(struct ts_reader *reader)
{
    struct text encoding = read_string(reader);
    if (!encoding.length || encoding.length > MAX_ENCODING_BYTES)
        fail(reader,
             "a type is missing, or passes the limit of " SPELT(MAX_ENCODING_BYTES) " bytes");
    while (encoding.length && !reader->in.failed) {
        const struct ts_value value = read_value(reader, &encoding);
        ARRAY_PUSH(&reader->pending, value);
        if (++reader->value_count > MAX_VALUES)
            fail(reader, "there are more values than the limit of 100 million");
    }
}

static void finish_object(struct ts_reader *reader, struct ts_object *object, size_t first_value)
{
    object->count = reader->pending.count - first_value;
    if (object->count) {
        object->values = xcalloc(object->count, sizeof *object->values);
        memcpy(object->values, reader->pending.items + first_value,
               object->count * sizeof *object->values);
    }
    reader->pending.count = first_value;
}

static const struct ts_object *read_object(struct ts_reader *reader)
{
    if (take_tag(&reader->in, TAG_NIL))
        return NULL;
    if (!take_tag(&reader->in, TAG_NEW)) {
        const struct ts_object *known = read_shared_reference(reader).object;
        if (!known)
            fail(reader, "an object is not an object");
        return known;
    }
    struct ts_object *object = xcalloc(1, sizeof *object);
    ARRAY_PUSH(&reader->stream->shared, (struct ts_slot){.object = object});
    object->class = read_class(reader, 0);
    if (!object->class)
        fail(reader, "an object has no class");
    const size_t first_value = reader->pending.count;
    while (!reader->in.failed && !take_tag(&reader->in, TAG_END))
        read_group(reader);
    finish_object(reader, object, first_value);
    return object;
}

static double read_real(struct ts_reader *reader, char type)
{
    if (!take_tag(&reader->in, TAG_REAL))
        return (double)ts_read_integer(&reader->in);
    const union {
        uint64_t bits;
        double real;
    } wide = {type == 'd' ? bytes_le64(&reader->in) : 0};
    const union {
        uint32_t bits;
        float real;
    } narrow = {type == 'f' ? bytes_le32(&reader->in) : 0};
    return type == 'd' ? wide.real : narrow.real;
}

/* Takes what lies before the bracket that closes the one just taken, and that bracket. */
static struct text take_bracketed(struct ts_reader *reader, struct text *encoding)
{
    int depth = 1;
    for (size_t i = 0; i < encoding->length; i++) {
        const char c = encoding->data[i];
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        if (!depth) {
            const struct text inside = {encoding->data, i};
            *encoding = text_skip(*encoding, i + 1);
            return inside;
        }
    }
    fail(reader, "a type has an unclosed bracket");
    return NO_TEXT;
}

static struct ts_value span_value(enum ts_kind kind, struct text bytes)
{
    return (struct ts_value){.kind = bytes.data ? (uint8_t)kind : TS_NOTHING,
                             .length = (uint32_t)bytes.length,
                             .data = bytes.data};
}

/* Members are read only to find their end, and for what they add to the tables. */
static struct ts_value read_members(struct ts_reader *reader, struct text types, uint64_t repeats)
{
    const struct bytes start = reader->in;
    for (uint64_t i = 0; i < repeats && !reader->in.failed; i++)
        for (struct text rest = types; rest.length && !reader->in.failed;)
            read_value(reader, &rest);
    return span_value(TS_COMPOUND,
                      (struct text){(const char *)start.next, start.left - reader->in.left});
}

static struct ts_value read_array(struct ts_reader *reader, struct text inside)
{
    struct text digits = {inside.data, 0};
    while (digits.length < inside.length && isdigit((unsigned char)inside.data[digits.length]))
        digits.length++;
    const struct text element = text_skip(inside, digits.length);
    uint64_t count = 0;
    if (!text_to_uint(digits, &count) || !element.length || count > reader->in.left)
        fail(reader, "an array has no type, or is longer than the archive");
    if (text_is(element, "c") || text_is(element, "C"))
        return span_value(TS_BYTES, bytes_take(&reader->in, count));
    return read_members(reader, element, count);
}

static struct ts_value read_struct(struct ts_reader *reader, struct text inside)
{
    const char *equals = inside.length ? memchr(inside.data, '=', inside.length) : NULL;
    return read_members(reader, text_skip(inside, equals ? (size_t)(equals - inside.data) + 1 : 0),
                        1);
}

static struct ts_value read_typed(struct ts_reader *reader, char type, struct text *encoding)
{
    switch (type) {
    case '@': {
        const struct ts_object *object = read_object(reader);
        return (struct ts_value){.kind = object ? TS_OBJECT : TS_NOTHING, .object = object};
    }
    case 'i':
    case 'l':
    case 'q':
    case 'Q':
    case 's':
        return (struct ts_value){TS_INTEGER, .integer = ts_read_integer(&reader->in)};
    case 'I':
    case 'L':
        return (struct ts_value){TS_INTEGER, .integer = (uint32_t)ts_read_integer(&reader->in)};
    case 'S':
        return (struct ts_value){TS_INTEGER, .integer = (uint16_t)ts_read_integer(&reader->in)};
    case 'c':
    case 'C':
    case 'B':
        return (struct ts_value){TS_INTEGER, .integer = bytes_u8(&reader->in)};
    case 'd':
    case 'f':
        return (struct ts_value){TS_REAL, .real = read_real(reader, type)};
    case '+':
        return span_value(TS_BYTES, read_counted(reader));
    case '*':
        return span_value(TS_BYTES, read_c_string(reader));
    case ':':
        return span_value(TS_BYTES, read_string(reader));
    case '#': {
        const struct ts_class *class = read_class(reader, 0);
        return span_value(TS_BYTES, class ? class->name : NO_TEXT);
    }
    case '[':
        return read_array(reader, take_bracketed(reader, encoding));
    case '{':
        return read_struct(reader, take_bracketed(reader, encoding));
    default:
        fail(reader, "a value has an unknown type");
        return (struct ts_value){0};
    }
}

/* Takes one type off the encoding, which is not empty. */
static struct ts_value read_value(struct ts_reader *reader, struct text *encoding)
{
    const char type = encoding->data[0];
    *encoding = (struct text){encoding->data + 1, encoding->length - 1};
    struct ts_value value = {0};
    const size_t left = reader->in.left;
    if (++reader->depth > MAX_DEPTH)
        fail(reader, "values nest deeper than the limit of " SPELT(MAX_DEPTH));
    else
        value = read_typed(reader, type, encoding);
    reader->depth--;
    /* An empty array takes no bytes, so arrays of them could take for ever. */
    if (reader->in.left == left && ++reader->empty_count > reader->size_bytes)
        fail(reader, "there are too many empty values");
    value.type = type;
    return value;
}

bool typedstream_init(struct typedstream *stream, struct text bytes, struct error *error)
{
    *stream = (struct typedstream){0};
    if (!typedstream_has_signature(bytes))
        return FAIL(error, "it is not a typedstream archive");
    if (bytes.data[2] == 't')
        return FAIL(error, "it is a big-endian archive, from a PowerPC Mac, which cannot be read");
    struct ts_reader reader = {stream, bytes_at(bytes, strlen("\4\13streamtyped")), bytes.length};
    ts_read_integer(&reader.in); /* the version of the system that wrote it */
    while (reader.in.left)
        read_group(&reader);

    struct ts_object *top = xcalloc(1, sizeof *top);
    ARRAY_PUSH(&stream->shared, (struct ts_slot){.object = top});
    finish_object(&reader, top, 0);
    ARRAY_CLEAR(&reader.strings);
    ARRAY_CLEAR(&reader.pending);
    if (reader.fault)
        return FAIL(error, "it is damaged at byte %zu: %s", reader.fault_offset, reader.fault);
    if (reader.in.failed)
        return FAIL(error, "it is cut short after %zu bytes", bytes.length);
    stream->top = (struct ts_value){TS_OBJECT, '@', .object = top};
    return true;
}

void typedstream_clear(struct typedstream *stream)
{
    ARRAY_EACH (struct ts_slot, slot, &stream->shared) {
        if (slot->object)
            free(slot->object->values);
        free(slot->object);
        free(slot->class);
    }
    ARRAY_CLEAR(&stream->shared);
    stream->top = (struct ts_value){0};
}

size_t ts_find_type(struct ts_value object, char type)
{
    size_t position = 0;
    while (position < ts_count(object) && ts_at(object, position).type != type)
        position++;
    return position;
}

const struct ts_class *ts_class_named(struct ts_value object, const char *name)
{
    const struct text wanted = text_of(name);
    const struct ts_class *class = object.kind == TS_OBJECT ? object.object->class : NULL;
    while (class && !text_equal(class->name, wanted))
        class = class->superclass;
    return class;
}

struct ts_value ts_find_class(struct ts_value object, const char *name)
{
    for (size_t i = 0; i < ts_count(object); i++)
        if (ts_class_named(ts_at(object, i), name))
            return ts_at(object, i);
    return (struct ts_value){0};
}

struct bytes ts_members(struct ts_value compound)
{
    return compound.kind == TS_COMPOUND ? bytes_of((struct text){compound.data, compound.length})
                                        : (struct bytes){.failed = true};
}
