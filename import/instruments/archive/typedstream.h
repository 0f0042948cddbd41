/* NeXT's typedstream, which NSArchiver writes and Instruments keeps its run archives in.
 *
 * The format describes itself, so this reads objects of any class, as a chain of classes and a flat
 * list of typed values. Objects can refer to each other in cycles. Every function that takes a
 * value accepts any value, so a chain of lookups needs one check, at its end. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_TYPEDSTREAM_H
#define IMPORT_INSTRUMENTS_ARCHIVE_TYPEDSTREAM_H

#include "core/base/alloc.h"
#include "core/base/bytes.h"

#define MAX_TYPEDSTREAM_BYTES ((size_t)384 << 20) /* the largest seen is 15 MB */

enum ts_kind {
    TS_NOTHING, /* nil, or no such value */
    TS_INTEGER,
    TS_REAL,
    TS_BYTES,    /* a C string, a selector, or an array of chars */
    TS_COMPOUND, /* any other array, or a struct; left encoded, since some hold millions */
    TS_OBJECT,
};

struct ts_value {
    uint8_t kind;    /* enum ts_kind */
    char type;       /* the first character of its Objective-C type encoding */
    uint32_t length; /* of `data` */
    union {
        int64_t integer;
        double real;
        const char *data;
        const struct ts_object *object;
    };
};

struct ts_class {
    struct text name;
    int64_t version;
    const struct ts_class *superclass;
    int depth; /* of the chain from here up; 0 while that is being read */
};

struct ts_object {
    const struct ts_class *class;
    struct ts_value *values; /* a superclass's come first, with nothing to mark where they end */
    size_t count;
};

/* A zeroed stream is empty. */
struct typedstream {
    struct ts_value top;          /* an object of no class that holds the outermost values */
    ARRAY(struct ts_slot) shared; /* the objects, classes and C strings that can be referred to */
};

bool typedstream_has_signature(struct text head);

/* The stream borrows `bytes`. Call typedstream_clear() whether or not this succeeds. */
bool typedstream_init(struct typedstream *stream, struct text bytes, struct error *error);
void typedstream_clear(struct typedstream *stream);

static inline size_t ts_count(struct ts_value object)
{
    return object.kind == TS_OBJECT ? object.object->count : 0;
}

static inline struct ts_value ts_at(struct ts_value object, size_t position)
{
    return position < ts_count(object) ? object.object->values[position] : (struct ts_value){0};
}

/* The position of an object's first value of a type, or else its count. */
size_t ts_find_type(struct ts_value object, char type);

/* The class of that name in an object's chain, or NULL. */
const struct ts_class *ts_class_named(struct ts_value object, const char *name);

/* An object's first value that is of a class, or nothing. */
struct ts_value ts_find_class(struct ts_value object, const char *name);

/* A cursor over a compound of integers, for ts_read_integer(). */
struct bytes ts_members(struct ts_value compound);

/* Integers are signed on the wire, whatever their type: cast an unsigned one to its width. */
int64_t ts_read_integer(struct bytes *in);

#endif
