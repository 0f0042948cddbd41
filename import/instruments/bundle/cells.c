/* Below, A is the array uniquer.
 *
 *   Process          A[v] = (pid, ...)
 *   Thread           A[v] = (tid, process)
 *   Backtrace        A[v] = fragments, innermost first: a process in the high half, and in the low
 *                    an array of A that lists addresses
 *   TaggedBacktrace  A[v] = (backtrace, tag)
 *   raw callstack    A[v] = (array of A that lists the callers, PC, process, ...)
 *   ReturnLocation   an offset in the low half of v; A[high half] = an image's UUID, big-endian */
#include "import/instruments/bundle/cells.h"

#include "import/common/stack_limit.h"
#include "import/instruments/bundle/store.h"
#include "import/instruments/tables/mapping.h"

#include <arpa/inet.h>
#include <inttypes.h>

#define FIXED_POINT_BIAS ((uint64_t)INT64_MAX)
#define MAX_NARRATIVE_DEPTH 8
#define MAX_NARRATIVE_PIECES 4096

struct located_address {
    int64_t pid;
    uint64_t address;
};

static const struct cell null_cell = {.type = CELL_NULL};

void cell_decoder_init(struct cell_decoder *decoder, const struct bundle *bundle)
{
    *decoder = (struct cell_decoder){.writer = bundle->writer, .symbols = symbols_new(bundle)};
    uniquing_init(&decoder->uniquing, bundle);
    decoder->threads = xcalloc(uniquer_count(&decoder->uniquing.arrays), sizeof(owner_id));
    decoder->processes = xcalloc(uniquer_count(&decoder->uniquing.arrays), sizeof(owner_id));
}

void cell_decoder_clear(struct cell_decoder *decoder)
{
    uniquing_clear(&decoder->uniquing);
    symbols_free(decoder->symbols);
    free(decoder->threads);
    free(decoder->processes);
    map_clear(&decoder->stacks);
    map_clear(&decoder->callers);
    ARRAY_CLEAR(&decoder->addresses);
}

/* Inside arrays, a null reference has 32 ones or 64. */
static bool is_null_reference(uint64_t reference)
{
    return reference == UINT32_MAX || reference == RAW_NULL;
}

static void warn_dangling(const struct cell_decoder *decoder, uint64_t reference)
{
    if (!is_null_reference(reference))
        writer_warn(decoder->writer, "dangling-reference",
                    "cells that refer to a value which the bundle lacks were read as null");
}

static struct numbers follow(const struct cell_decoder *decoder, const struct uniquer *uniquer,
                             uint64_t reference)
{
    const struct numbers numbers = uniquer_get(uniquer, reference);
    if (!numbers.data)
        warn_dangling(decoder, reference);
    return numbers;
}

static struct numbers array_at(const struct cell_decoder *decoder, uint64_t reference)
{
    return follow(decoder, &decoder->uniquing.arrays, reference);
}

static struct cell string_cell(const struct cell_decoder *decoder, uint64_t reference)
{
    if (reference < decoder->uniquing.strings.count)
        return (struct cell){CELL_TEXT, .text = decoder->uniquing.strings.items[reference]};
    warn_dangling(decoder, reference);
    return null_cell;
}

static int64_t pid_at(const struct cell_decoder *decoder, uint64_t reference)
{
    const uint64_t pid = number_at(array_at(decoder, reference), 0);
    return pid < UINT32_MAX ? (int64_t)pid : NO_PID;
}

int64_t cell_pid_of_thread(const struct cell_decoder *decoder, uint64_t raw)
{
    return pid_at(decoder, number_at(array_at(decoder, raw), 1));
}

static struct cell owner_cell(struct cell_decoder *decoder, enum cell_type type, uint64_t reference)
{
    if (reference >= uniquer_count(&decoder->uniquing.arrays)) {
        warn_dangling(decoder, reference);
        return null_cell;
    }
    owner_id *owner = &(type == CELL_THREAD ? decoder->threads : decoder->processes)[reference];
    if (!*owner && type == CELL_THREAD) {
        const struct numbers thread = array_at(decoder, reference);
        *owner = writer_thread(decoder->writer, cell_pid_of_thread(decoder, reference),
                               (int64_t)number_at(thread, 0));
    } else if (!*owner) {
        *owner = writer_process(decoder->writer, pid_at(decoder, reference));
    }
    return *owner ? (struct cell){.type = type, .owner = *owner} : null_cell;
}

static void add_address(struct cell_decoder *decoder, int64_t pid, uint64_t address)
{
    const bool is_filler = address == 0 || address >= UINT64_MAX - 1;
    if (!is_filler)
        ARRAY_PUSH(&decoder->addresses, (struct located_address){pid, address});
}

/* There is room for one too many, by which a cut is known. */
static bool has_room(const struct cell_decoder *decoder)
{
    return decoder->addresses.count <= MAX_STACK_DEPTH;
}

static void list_addresses(struct cell_decoder *decoder, enum encoding encoding, uint64_t reference)
{
    decoder->addresses.count = 0;
    if (encoding == ENCODED_TAGGED_BACKTRACE)
        reference = number_at(array_at(decoder, reference), 0);
    const struct numbers parts = array_at(decoder, reference);

    if (encoding == ENCODED_RAW_CALLSTACK) {
        const int64_t pid = pid_at(decoder, number_at(parts, 2));
        const struct numbers callers = array_at(decoder, number_at(parts, 0));
        add_address(decoder, pid, number_at(parts, 1));
        /* Some recordings begin the list with the PC again. */
        for (size_t i = number_at(callers, 0) == number_at(parts, 1);
             i < callers.count && has_room(decoder); i++)
            add_address(decoder, pid, number_at(callers, i));
        return;
    }
    for (size_t part = 0; part < parts.count && part <= MAX_STACK_DEPTH; part++) {
        const int64_t pid = pid_at(decoder, number_at(parts, part) >> 32);
        const struct numbers fragment = array_at(decoder, (uint32_t)number_at(parts, part));
        for (size_t i = 0; i < fragment.count && has_room(decoder); i++)
            add_address(decoder, pid, number_at(fragment, i));
    }
}

uint64_t cell_innermost_address(struct cell_decoder *decoder, enum encoding encoding, uint64_t raw)
{
    list_addresses(decoder, encoding, raw);
    return decoder->addresses.count ? decoder->addresses.items[0].address : 0;
}

static struct cell stack_cell(struct cell_decoder *decoder, enum encoding encoding, uint64_t raw)
{
    const uint64_t key = map_key(encoding, (uint32_t)raw);
    stack_id stack = map_get(&decoder->stacks, key);
    if (stack)
        return (struct cell){CELL_STACK, .stack = stack};

    list_addresses(decoder, encoding, raw);
    for (size_t depth = stack_depth_kept(decoder->writer, decoder->addresses.count); depth-- > 0;) {
        const struct located_address *located = &decoder->addresses.items[depth];
        const enum address_kind kind = encoding != ENCODED_RAW_CALLSTACK ? ADDRESS_ANALYSED
                                       : depth                           ? ADDRESS_RETURN
                                                                         : ADDRESS_PC;
        stack = writer_stack_push(
            decoder->writer, stack,
            symbols_frame(decoder->symbols, located->pid, located->address, kind));
    }
    if (!stack)
        return null_cell;
    map_put(&decoder->stacks, key, stack);
    return (struct cell){CELL_STACK, .stack = stack};
}

/* A stack of one frame. */
static struct cell caller_cell(struct cell_decoder *decoder, uint64_t raw)
{
    stack_id stack = map_get(&decoder->callers, raw);
    if (!stack) {
        const struct numbers halves = array_at(decoder, raw >> 32);
        if (halves.count != 2 || !(uint32_t)raw || !(number_at(halves, 0) | number_at(halves, 1)))
            return null_cell;
        uint8_t uuid[UUID_BYTES];
        for (size_t i = 0; i < UUID_BYTES; i++)
            uuid[i] = (uint8_t)(number_at(halves, i / 8) >> (7 - i % 8) * 8);
        stack = writer_stack_push(decoder->writer, 0,
                                  symbols_caller(decoder->symbols, uuid, (uint32_t)raw));
        map_put(&decoder->callers, raw, stack);
    }
    return (struct cell){CELL_STACK, .stack = stack};
}

static struct cell decode(struct cell_decoder *decoder, struct engineering_type type, uint64_t raw,
                          struct buffer *text, int depth);

static struct cell decode_piece(struct cell_decoder *decoder, struct numbers pairs, size_t position,
                                struct buffer *text, int depth)
{
    const uint64_t type_number = number_at(pairs, 2 * position);
    const uint64_t raw = number_at(pairs, 2 * position + 1);
    if (type_number >= decoder->uniquing.types.count) {
        warn_dangling(decoder, type_number);
        return null_cell;
    }
    const struct engineering_type type = decoder->uniquing.types.items[type_number];
    /* An argument of %d is stored sign-extended, so here all ones is -1 and not null. */
    if (type.cell_type == CELL_INTEGER && type.width_bytes == 8 && raw >= (uint64_t)INT32_MIN)
        return (struct cell){CELL_REAL, .real = (double)(int64_t)raw};
    const struct cell piece = type.width_bytes == 4 && raw == UINT32_MAX
                                  ? null_cell
                                  : decode(decoder, type, raw, text, depth + 1);
    if (type.cell_type == CELL_THREAD && piece.type == CELL_NULL)
        return (struct cell){CELL_TEXT, .text = TEXT("an unknown thread")};
    return piece;
}

/* The result's text has no data: it stands for what was added to `text`. */
static struct cell narrative_cell(struct cell_decoder *decoder, struct numbers pairs,
                                  struct buffer *text, int depth)
{
    struct cell narrative = {.type = pairs.data ? CELL_TEXT : CELL_NULL};
    for (size_t i = 0; i < pairs.count / 2; i++) {
        if (depth > MAX_NARRATIVE_DEPTH || decoder->pieces_left-- <= 0 ||
            text->length > MAX_TEXT_BYTES) {
            writer_warn(decoder->writer, "message-too-complex",
                        "messages were cut at the limit of %d levels or %d pieces",
                        MAX_NARRATIVE_DEPTH, MAX_NARRATIVE_PIECES);
            break;
        }
        const struct cell piece = decode_piece(decoder, pairs, i, text, depth);
        cell_render(&piece, decoder->writer, text);
        if (!narrative.owner && piece.type != CELL_PROCESS)
            narrative.owner = piece.owner;
    }
    return narrative;
}

static struct cell list_cell(struct numbers numbers, bool is_uuid, struct buffer *text)
{
    for (size_t i = 0; i < numbers.count && text->length <= MAX_TEXT_BYTES; i++) {
        if (is_uuid)
            buffer_printf(text, "%016" PRIX64, __builtin_bswap64(number_at(numbers, i)));
        else
            buffer_printf(text, "%s%" PRIu64, i ? " " : "", number_at(numbers, i));
    }
    return (struct cell){.type = numbers.count ? CELL_TEXT : CELL_NULL};
}

/* In Instruments' words: "10.0.0.1:443", "::1.443" and "*:*". The families' numbers are Darwin's.
 */
static struct cell socket_cell(struct numbers numbers, struct buffer *text)
{
    enum {
        DARWIN_INET = 2,
        DARWIN_INET6 = 30
    };
    uint8_t bytes[24];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = i / 8 < numbers.count ? (uint8_t)(number_at(numbers, i / 8) >> i % 8 * 8) : 0;
    const bool is_v4 = bytes[1] == DARWIN_INET;
    char host[INET6_ADDRSTRLEN];
    if ((!is_v4 && bytes[1] != DARWIN_INET6) ||
        !inet_ntop(is_v4 ? AF_INET : AF_INET6, bytes + (is_v4 ? 4 : 8), host, sizeof host))
        return list_cell(numbers, false, text);
    const int port = bytes[2] << 8 | bytes[3];
    buffer_printf(text, "%s%c%s", strcmp(host, is_v4 ? "0.0.0.0" : "::") == 0 ? "*" : host,
                  is_v4 ? ':' : '.', port ? label_printf("%d", port).text : "*");
    return (struct cell){.type = CELL_TEXT};
}

static struct cell decode(struct cell_decoder *decoder, struct engineering_type type, uint64_t raw,
                          struct buffer *text, int depth)
{
    if (raw == RAW_NULL)
        return null_cell;
    switch (type.encoding) {
    case ENCODED_UNKNOWN:
    case ENCODED_CODE:
    case ENCODED_NUMBER:
        break;
    case ENCODED_FIXED_POINT:
        return (struct cell){type.cell_type,
                             .real = (double)(int64_t)(raw - FIXED_POINT_BIAS) / 1e9};
    case ENCODED_DATE:
        raw -= FIXED_POINT_BIAS;
        break;
    case ENCODED_STRING:
        return string_cell(decoder, raw);
    case ENCODED_THREAD_NAME: {
        struct cell name = string_cell(decoder, raw >> 32);
        name.owner = owner_cell(decoder, CELL_THREAD, (uint32_t)raw).owner;
        return name;
    }
    case ENCODED_PROCESS:
    case ENCODED_THREAD:
        return owner_cell(decoder, type.cell_type, raw);
    case ENCODED_NARRATIVE:
    case ENCODED_ANY: {
        const struct numbers pairs = follow(decoder, &decoder->uniquing.typed_arrays, raw);
        return type.encoding == ENCODED_ANY && pairs.count == 2 && depth <= MAX_NARRATIVE_DEPTH
                   ? decode_piece(decoder, pairs, 0, text, depth)
                   : narrative_cell(decoder, pairs, text, depth);
    }
    case ENCODED_BACKTRACE:
    case ENCODED_TAGGED_BACKTRACE:
    case ENCODED_RAW_CALLSTACK:
        return stack_cell(decoder, type.encoding, raw);
    case ENCODED_TEXT_SYMBOL:
        raw = number_at(array_at(decoder, raw), 1);
        break;
    case ENCODED_LOCATION:
        return caller_cell(decoder, raw);
    case ENCODED_UNKNOWN_STACK:
        writer_warn(decoder->writer, "backtrace-unreadable",
                    "backtraces of log lines and signposts are in a form that is not known, and "
                    "were left out");
        return null_cell;
    case ENCODED_UUID:
    case ENCODED_NUMBER_LIST:
        return list_cell(array_at(decoder, raw), type.encoding == ENCODED_UUID, text);
    case ENCODED_SOCKET_ADDRESS:
        return socket_cell(array_at(decoder, raw), text);
    }
    return (struct cell){type.cell_type, .number = raw};
}

struct cell cell_decode(struct cell_decoder *decoder, struct engineering_type type, uint64_t raw,
                        struct buffer *scratch)
{
    if (type.encoding == ENCODED_NUMBER) /* most cells, so they take no detour */
        return raw == RAW_NULL ? null_cell : (struct cell){type.cell_type, .number = raw};
    buffer_truncate(scratch, 0);
    decoder->pieces_left = MAX_NARRATIVE_PIECES;
    struct cell cell = decode(decoder, type, raw, scratch, 0);
    if (cell.type == CELL_TEXT && !cell.text.data)
        cell.text = buffer_text(scratch);
    return cell;
}
