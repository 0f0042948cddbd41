#include "import/instruments/xctrace/xml.h"

#include "core/base/progress.h"

static void scan_block(void *context, size_t slot)
{
    struct xml *xml = context;
    xml_scan(&xml->scanner, &xml->blocks[slot]);
}

static void claim_block(struct xml *xml)
{
    xml->block = &xml->blocks[worker_claim(&xml->worker)];
    xml->token_count = 0;
    xml->next_attribute = xml->block->attributes.items;
    xml->next_reference = xml->block->references.items;
}

/* A read from a pipe could wait for ever, and nothing would stop a thread that made it. */
static void begin(struct xml *xml, struct xml_scanner scanner)
{
    *xml = (struct xml){.scanner = scanner};
    worker_init(&xml->worker, XML_BLOCK_COUNT, scan_block, xml);
    if (scanner.source && source_fraction(scanner.source) != FRACTION_UNKNOWN)
        worker_start(&xml->worker);
    for (size_t i = 0; i < XML_BLOCK_COUNT; i++)
        worker_submit(&xml->worker);
    claim_block(xml);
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

static void give_reference(struct xml *xml)
{
    const char *name = xml->block->window.data + xml->next_reference++->offset + 1;
    xml->reference_count--;
    xml->kind = XML_EMPTY;
    xml->text = TEXT("");
    xml->name = (struct text){name, strcspn(name, " ")};
    xml->name_number = 0;
    const char *id = name + xml->name.length + strlen(" ref=\"");
    xml->reference = (struct xml_attribute){TEXT("ref"), {id, strcspn(id, "\"")}};
    xml->attributes = &xml->reference;
    xml->attribute_count = 1;
}

static void give_token(struct xml *xml, const struct xml_token *token)
{
    xml->kind = token->kind;
    xml->text = token->text;
    xml->name = token->name;
    xml->name_number = token->name_number;
    xml->attributes = xml->next_attribute;
    xml->attribute_count = token->attribute_count;
    xml->next_attribute += token->attribute_count;
    xml->reference_count = token->reference_count;
}

enum xml_kind xml_next(struct xml *xml)
{
    if (xml->is_held) {
        xml->is_held = false;
    } else if (xml->reference_count) {
        give_reference(xml);
    } else {
        while (xml->token_count == xml->block->tokens.count && !xml->block->is_last) {
            worker_submit(&xml->worker);
            claim_block(xml);
        }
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
