/* The scanner for exports, against expat where the input is well formed. */
#include "import/instruments/xctrace/xml.h"
#include "tests/support/testing.h"

#include <expat.h>
#include <inttypes.h>

#define PICK(rng, choices) ((choices)[rng_below(rng, COUNT_OF(choices))])

static const char *const names[] = {"a",      "frame",    "frames",
                                    "uint64", "Text-é.x", "a-very_long:name"};
static const char *const spaces[] = {" ", " ", " ", "\n", "\r\n\t", "   "};
static const char *const characters[] = {
    "x",     "plain words", " ",      "\t",     "\n",   "\r\n",    "\r",        "&lt;",
    "&gt;",  "&amp;",       "&quot;", "&apos;", "&#9;", "&#13;",   "&#x1F600;", "&#xe9;",
    "→ é 😀", ">",           "/",      "=!#$%",  "123",  "&amp;lt;"};
static const char *const markup[] = {"<!-- a <b> & ' -->",       "<!---->",      "<?pi <a> \"?>",
                                     "<![CDATA[<a>&lt;]\r\n]]>", "<![CDATA[]]>", "\"'"};

static void add_attribute(struct buffer *out, struct rng *rng, int number)
{
    const char quote = rng_below(rng, 4) ? '"' : '\'';
    buffer_printf(out, "%s%s%d%s%c", PICK(rng, spaces), PICK(rng, names), number,
                  rng_below(rng, 8) ? "=" : " =\n", quote);
    for (int64_t count = rng_below(rng, 4); count > 0; count--)
        buffer_add_string(out, rng_below(rng, 8) ? PICK(rng, characters)
                               : quote == '"'    ? "'"
                                                 : "\"");
    buffer_add_char(out, quote);
}

static void add_element(struct buffer *out, struct rng *rng, int depth)
{
    const char *name = PICK(rng, names);
    if (depth && rng_below(rng, 2)) {
        buffer_printf(out, "<%s ref=\"%" PRId64 "\"/>", name,
                      rng_below(rng, INT64_C(2) << rng_below(rng, 40)));
        return;
    }
    if (depth && !rng_below(rng, 3)) {
        buffer_printf(out, "<%s id=\"%" PRId64 "\" fmt=\"%s\">%" PRId64 "%s</%s>", name,
                      rng_below(rng, INT64_C(2) << rng_below(rng, 30)),
                      rng_below(rng, 4) ? "" : PICK(rng, characters),
                      rng_below(rng, INT64_C(2) << rng_below(rng, 61)),
                      rng_below(rng, 8) ? "" : PICK(rng, characters), name);
        return;
    }
    buffer_printf(out, "<%s", name);
    for (int count = (int)rng_below(rng, 4); count > 0; count--)
        add_attribute(out, rng, count);
    buffer_add_string(out, rng_below(rng, 8) ? "" : PICK(rng, spaces));
    if (depth > 4 || (depth && !rng_below(rng, 4))) {
        buffer_add_string(out, "/>");
        return;
    }
    buffer_add_char(out, '>');
    for (int64_t count = rng_below(rng, 12); count > 0; count--) {
        const int64_t choice = rng_below(rng, 8);
        if (choice < 4)
            add_element(out, rng, depth + 1);
        else
            buffer_add_string(out, choice < 7 ? PICK(rng, characters) : PICK(rng, markup));
    }
    buffer_printf(out, "</%s%s>", name, rng_below(rng, 8) ? "" : PICK(rng, spaces));
}

/* Both parsers tell what they see in one notation. */
static void log_open(void *log, const char *name, const char **attributes)
{
    buffer_printf(log, "{%s", name);
    for (; *attributes; attributes += 2)
        buffer_printf(log, " %s=(%s)", attributes[0], attributes[1]);
    buffer_add_char(log, '|');
}

static void log_close(void *log, const char *name)
{
    (void)name;
    buffer_add_char(log, '}');
}

static void log_text(void *log, const char *text, int length)
{
    buffer_add(log, (struct text){text, (size_t)length});
}

static void parse_with_expat(struct text document, struct buffer *log)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, log);
    XML_SetElementHandler(parser, log_open, log_close);
    XML_SetCharacterDataHandler(parser, log_text);
    assert_int_equal(XML_Parse(parser, document.data, (int)document.length, true), XML_STATUS_OK);
    XML_ParserFree(parser);
}

static void log_tag(const struct xml *xml, struct buffer *log)
{
    if (log->length)
        buffer_add(log, xml->text);
    if (xml->kind == XML_BROKEN) {
        buffer_add_char(log, '!');
        return;
    }
    if (xml->kind != XML_CLOSE) {
        buffer_printf(log, "{%.*s", TEXT_ARGS(xml->name));
        for (size_t i = 0; i < xml->attribute_count; i++)
            buffer_printf(log, " %.*s=(%.*s)", TEXT_ARGS(xml->attributes[i].name),
                          TEXT_ARGS(xml->attributes[i].value));
        buffer_add_char(log, '|');
    }
    if (xml->kind != XML_OPEN)
        buffer_add_char(log, '}');
}

static void log_leaf(struct xml *xml, struct buffer *log)
{
    const struct xml_leaf leaf = *xml->next_leaf;
    const char *name = xml->block->window.data + leaf.offset + 1;
    buffer_printf(log, "{%.*s %s=(%" PRIu32 ")", (int)strcspn(name, " "), name,
                  leaf.is_number ? "id" : "ref", leaf.id);
    if (leaf.is_number) {
        const char *label = strstr(name, "fmt=") + strlen("fmt=\""),
                   *digits = strchr(label, '"') + 2;
        buffer_printf(log, " fmt=(%.*s)|%0*" PRIu64 "}", (int)strcspn(label, "\""), label,
                      (int)strcspn(digits, "<"), xml->next_number->value);
    } else {
        buffer_add_string(log, "|}");
    }
    xml_skip_leaves(xml, 1, leaf.is_number);
}

/* Returns how many numbers took the short way. */
static int scan(struct text document, size_t window_bytes, struct buffer *log)
{
    write_file("scanned.xml", document);
    struct error error = {0};
    struct source *source = source_open("scanned.xml", &error);
    struct xml xml;
    xml_init(&xml, source, window_bytes);
    int number_count = 0;
    while (xml_next(&xml) != XML_END) {
        log_tag(&xml, log);
        while (log->length % 4 && xml_count_leaves(&xml)) {
            number_count += xml.next_leaf->is_number;
            log_leaf(&xml, log);
        }
    }
    xml_clear(&xml);
    source_close(source);
    return number_count;
}

TEST(agrees_with_expat_wherever_the_window_ends)
{
    static const char *const prologs[] = {"", "<?xml version=\"1.0\"?>\r\n",
                                          "\xEF\xBB\xBF<!-- <a> -->\n",
                                          "<!DOCTYPE a [ <!-- ' --> <!ENTITY unused \"<b>]\"> ]>"};
    int number_count = 0;
    for (uint64_t seed = 0; seed < (uint64_t)rounds(1500); seed++) {
        struct rng rng = {seed << 32};
        struct buffer document = {0}, expected = {0}, scanned = {0};
        buffer_add_string(&document, PICK(&rng, prologs));
        add_element(&document, &rng, 0);
        parse_with_expat(buffer_text(&document), &expected);
        number_count += scan(buffer_text(&document), (size_t)(1 + rng_below(&rng, 300)), &scanned);
        assert_string_equal(scanned.data, expected.data);
        buffer_clear(&document);
        buffer_clear(&expected);
        buffer_clear(&scanned);
    }
    assert_true(number_count > rounds(200));
}

static void assert_scans_as(const char *document, const char *expected)
{
    struct buffer log = {0};
    scan(text_of(document), 8, &log);
    assert_string_equal(buffer_string(&log), expected);
    buffer_clear(&log);
}

TEST(reads_what_strict_parsers_refuse)
{
    assert_scans_as("<row resident-%=\"1\" name=\"a<b>&c\"/>",
                    "{row resident-%=(1) name=(a<b>&c)|}");
    assert_scans_as("<a>&#0;&#xD800;&#99999999999;&;</a>", "{a|&#0;&#xD800;&#99999999999;&;}");
    assert_scans_as("<a><b c<d/></a>", "{a|!{d|}}");
    assert_scans_as("<a><b c=\"cut", "{a|");
}

TEST(expands_no_entity_of_a_dtd)
{
    write_file("secret.txt", TEXT("secret"));
    assert_scans_as("<!DOCTYPE a [<!ENTITY in \"x\"><!ENTITY out SYSTEM \"secret.txt\">]>"
                    "<a b=\"&in;\">&in;&out;</a>",
                    "{a b=(&in;)|&in;&out;}");
}

TEST(stops_at_a_token_past_the_limit)
{
    struct buffer document = {0}, log = {0};
    buffer_add_string(&document, "<a><!--");
    memset(buffer_reserve(&document, 2 * XML_MAX_TOKEN_BYTES), 'x', 2 * XML_MAX_TOKEN_BYTES);
    buffer_advance(&document, 2 * XML_MAX_TOKEN_BYTES);
    buffer_add_string(&document, "--></a>");
    scan(buffer_text(&document), XML_WINDOW_BYTES, &log);
    assert_string_equal(log.data, "{a|");
    buffer_clear(&document);
    buffer_clear(&log);
}

RUN_TESTS(cmocka_unit_test(agrees_with_expat_wherever_the_window_ends),
          cmocka_unit_test(reads_what_strict_parsers_refuse),
          cmocka_unit_test(expands_no_entity_of_a_dtd),
          cmocka_unit_test(stops_at_a_token_past_the_limit))
