/* Identifiers, and the abbreviations for what is well known or has been seen before. */
#include "import/symbols/demangle/punycode.h"
#include "import/symbols/demangle/schemes.h"
#include "import/symbols/demangle/swift/parser.h"

/* Later identifiers can reuse each word of two or more characters. */
static void collect_words(struct swift_parser *parser, struct text piece)
{
    for (size_t end = 0; end < piece.length && parser->word_count < MAX_SWIFT_WORDS;) {
        const size_t start = end++;
        if (piece.data[start] == '_' || is_digit(piece.data[start]))
            continue;
        while (end < piece.length && piece.data[end] != '_' &&
               (!is_upper(piece.data[end]) || is_upper(piece.data[end - 1])))
            end++;
        if (end - start >= 2)
            parser->words[parser->word_count++] = (struct text){piece.data + start, end - start};
    }
}

static void add_piece(struct swift_parser *parser, struct buffer *name)
{
    const struct text piece = scan_take(&parser->in, scan_decimal(&parser->in));
    collect_words(parser, piece);
    buffer_add(name, piece);
}

/* Pieces and letters that name words. The last word is in upper case; a piece or `0` follows it. */
static void add_words_and_pieces(struct swift_parser *parser, struct buffer *name)
{
    struct scanner *in = &parser->in;
    for (bool is_last = false; !is_last && !in->failed;) {
        if (is_digit(scan_peek(in)))
            add_piece(parser, name);
        const char letter = scan_next(in);
        is_last = is_upper(letter);
        const size_t word = (size_t)(letter - (is_last ? 'A' : 'a'));
        if (word < parser->word_count && name->length <= MAX_DEMANGLED_BYTES)
            buffer_add(name, parser->words[word]);
        else
            scan_fail(in);
    }
    if (!scan_accept(in, "0"))
        add_piece(parser, name);
}

node_ref swift_read_identifier(struct swift_parser *parser)
{
    struct scanner *in = &parser->in;
    struct buffer name = {0};
    if (scan_accept(in, "00")) {
        const size_t length = scan_decimal(in);
        scan_accept(in, "_");
        if (!punycode_decode(scan_take(in, length), 'A', &name))
            scan_fail(in);
    } else if (scan_accept(in, "0")) {
        add_words_and_pieces(parser, &name);
    } else {
        add_piece(parser, &name);
    }
    node_ref identifier = swift_leaf(parser, IDENTIFIER, buffer_text(&name));
    buffer_clear(&name);
    return swift_remember(parser, identifier);
}

node_ref swift_read_operator_name(struct swift_parser *parser, const struct swift_rule *rule)
{
    static const char letters[] = "acdeglmnopqrstxz";
    static const char signs[] = "&@/=><*!|+?%-~^.";
    node_ref spelt = swift_pop(parser, IDENTIFIER);
    if (!spelt)
        return NULL;
    char *name = text_copy(spelt->text);
    for (char *c = name; *c; c++)
        if (is_one_of(*c, letters))
            *c = signs[strchr(letters, *c) - letters];
    node_ref sign = swift_leaf(parser, PHRASE, text_of(name));
    free(name);
    return NODE(parser, DECORATED_NAME, rule->format, sign);
}

static int64_t scan_repeat_count(struct scanner *in)
{
    return is_digit(scan_peek(in)) ? scan_decimal(in) : 1;
}

/* Pushes all but the last copy, which is left to the caller. */
static node_ref repeated(struct swift_parser *parser, node_ref node, int64_t count)
{
    for (; count > 1 && !parser->in.failed; count--)
        swift_push(parser, node);
    return node;
}

static node_ref substitution(struct swift_parser *parser, int64_t index)
{
    return (uint64_t)index < parser->substitutions.count ? parser->substitutions.items[index]
                                                         : swift_fail(parser);
}

/* A run of letters, the last in upper case, for the first 26; an index for any later one. */
node_ref swift_read_substitution(struct swift_parser *parser, const struct swift_rule *rule)
{
    (void)rule;
    struct scanner *in = &parser->in;
    while (!in->failed) {
        struct scanner ahead = *in;
        const int64_t index = swift_scan_index(&ahead);
        if (!ahead.failed) {
            *in = ahead;
            return substitution(parser, 26 + index);
        }
        const int64_t count = scan_repeat_count(in);
        const char letter = scan_next(in);
        if (is_upper(letter))
            return repeated(parser, substitution(parser, letter - 'A'), count);
        swift_push(parser, repeated(parser, substitution(parser, letter - 'a'), count));
    }
    return NULL;
}

static node_ref known_module(struct swift_parser *parser, struct text name)
{
    return NODE(parser, MODULE, "", swift_leaf(parser, IDENTIFIER, name));
}

node_ref swift_read_known_module(struct swift_parser *parser, const struct swift_rule *rule)
{
    return known_module(parser, text_of(rule->format));
}

static const char *const standard_types[128] = {
    ['A'] = "AutoreleasingUnsafeMutablePointer",
    ['a'] = "Array",
    ['B'] = "BinaryFloatingPoint",
    ['b'] = "Bool",
    ['D'] = "Dictionary",
    ['d'] = "Double",
    ['E'] = "Encodable",
    ['e'] = "Decodable",
    ['F'] = "FloatingPoint",
    ['f'] = "Float",
    ['G'] = "RandomNumberGenerator",
    ['H'] = "Hashable",
    ['h'] = "Set",
    ['I'] = "DefaultIndices",
    ['i'] = "Int",
    ['J'] = "Character",
    ['j'] = "Numeric",
    ['K'] = "BidirectionalCollection",
    ['k'] = "RandomAccessCollection",
    ['L'] = "Comparable",
    ['l'] = "Collection",
    ['M'] = "MutableCollection",
    ['m'] = "RangeReplaceableCollection",
    ['N'] = "ClosedRange",
    ['n'] = "Range",
    ['O'] = "ObjectIdentifier",
    ['P'] = "UnsafePointer",
    ['p'] = "UnsafeMutablePointer",
    ['Q'] = "Equatable",
    ['q'] = "Optional",
    ['R'] = "UnsafeBufferPointer",
    ['r'] = "UnsafeMutableBufferPointer",
    ['S'] = "String",
    ['s'] = "Substring",
    ['T'] = "Sequence",
    ['t'] = "IteratorProtocol",
    ['U'] = "UnsignedInteger",
    ['u'] = "UInt",
    ['V'] = "UnsafeRawPointer",
    ['v'] = "UnsafeMutableRawPointer",
    ['W'] = "UnsafeRawBufferPointer",
    ['w'] = "UnsafeMutableRawBufferPointer",
    ['X'] = "RangeExpression",
    ['x'] = "Strideable",
    ['Y'] = "RawRepresentable",
    ['y'] = "StringProtocol",
    ['Z'] = "SignedInteger",
    ['z'] = "BinaryInteger",
};

static const char *const concurrency_types[128] = {
    ['A'] = "Actor",
    ['C'] = "CheckedContinuation",
    ['c'] = "UnsafeContinuation",
    ['E'] = "CancellationError",
    ['e'] = "UnownedSerialExecutor",
    ['F'] = "Executor",
    ['f'] = "SerialExecutor",
    ['G'] = "TaskGroup",
    ['g'] = "ThrowingTaskGroup",
    ['h'] = "TaskExecutor",
    ['I'] = "AsyncIteratorProtocol",
    ['i'] = "AsyncSequence",
    ['J'] = "UnownedJob",
    ['M'] = "MainActor",
    ['P'] = "TaskPriority",
    ['S'] = "AsyncStream",
    ['s'] = "AsyncThrowingStream",
    ['T'] = "Task",
    ['t'] = "UnsafeCurrentTask",
};

node_ref swift_read_standard_type(struct swift_parser *parser, const struct swift_rule *rule)
{
    (void)rule;
    const int64_t count = scan_repeat_count(&parser->in);
    const char *const *names = scan_accept(&parser->in, "c") ? concurrency_types : standard_types;
    const uint8_t letter = (uint8_t)scan_next(&parser->in);
    if (letter >= COUNT_OF(standard_types) || !names[letter])
        return swift_fail(parser);
    node_ref name = swift_leaf(parser, IDENTIFIER, text_of(names[letter]));
    return repeated(parser, NODE(parser, NOMINAL, "", known_module(parser, TEXT("Swift")), name),
                    count);
}
