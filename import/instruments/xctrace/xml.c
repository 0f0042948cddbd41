#include "import/instruments/xctrace/xml.h"

#define TOKENS_AHEAD 8

static void scan_block(void *context, size_t slot)
{
    struct xml *xml = context;
    struct xml_block block = xml->blocks[slot];
    xml_scan(&xml->scanner, &block);
    xml->blocks[slot] = block;
}

static void take_block(struct xml *xml)
{
    xml->block = &xml->blocks[worker_take(&xml->worker)];
    xml->token_count = 0;
    xml->next_attribute = xml->block->attributes.items;
    xml->next_leaf = xml->block->leaves.items;
    xml->next_number = xml->block->numbers.items;
}

static void begin(struct xml *xml, struct xml_scanner scanner)
{
    *xml = (struct xml){.scanner = scanner};
    worker_init(&xml->worker, XML_BLOCK_COUNT, scan_block, xml);
    if (scanner.source && source_can_read_ahead(scanner.source))
        worker_start(&xml->worker);
    take_block(xml);
}

void xml_init(struct xml *xml, struct source *source, size_t window_bytes)
{
    begin(xml, (struct xml_scanner){source, window_bytes});
}

void xml_init_text(struct xml *xml, struct text text)
{
    begin(xml, (struct xml_scanner){.rest = text});
}

void xml_clear(struct xml *xml)
{
    worker_clear(&xml->worker);
    xml_scanner_clear(&xml->scanner);
    for (size_t i = 0; i < XML_BLOCK_COUNT; i++)
        xml_block_clear(&xml->blocks[i]);
}

static void set_tag(struct xml *xml, const struct xml_token *token,
                    const struct xml_attribute *attributes)
{
    xml->kind = token->kind;
    xml->text = token->text;
    xml->name = token->name;
    xml->name_number = token->name_number;
    xml->attributes = attributes;
    xml->attribute_count = token->attribute_count;
}

static void give_leaf(struct xml *xml)
{
    const struct xml_leaf *leaf = xml->next_leaf;
    struct xml_token token;
    const size_t end =
        xml_scan_leaf(xml->block, xml->close_offset ? xml->close_offset : leaf->offset, &token,
                      xml->leaf_attributes);
    token.name_number = leaf->is_number ? xml->next_number->name_number : 0;
    set_tag(xml, &token, xml->leaf_attributes);
    xml->close_offset = token.kind == XML_OPEN ? end : 0;
    if (!xml->close_offset)
        xml_skip_leaves(xml, 1, leaf->is_number);
}

static void give_token(struct xml *xml, const struct xml_token *token)
{
    set_tag(xml, token, xml->next_attribute);
    xml->next_attribute += token->attribute_count;
    xml->leaf_count = token->leaf_count;
}

enum xml_kind xml_next(struct xml *xml)
{
    if (xml->is_held) {
        xml->is_held = false;
    } else if (xml->leaf_count) {
        give_leaf(xml);
    } else {
        while (xml->token_count == xml->block->tokens.count && !xml->block->is_last)
            take_block(xml);
        /* The text is in the other core's cache, and a tag's name is the first of it to be read. */
        if (xml->token_count + TOKENS_AHEAD < xml->block->tokens.count)
            __builtin_prefetch(xml->block->tokens.items[xml->token_count + TOKENS_AHEAD].name.data);
        give_token(xml, xml->token_count < xml->block->tokens.count
                            ? &xml->block->tokens.items[xml->token_count++]
                            : &(const struct xml_token){.kind = XML_END});
    }
    return xml->kind;
}

const char *xml_failure(const struct xml *xml)
{
    return xml->kind == XML_END ? source_failure(xml->scanner.source) : NULL;
}
