#include "import/instruments/archive/audit.h"

struct balance {
    struct allocation_change change; /* of the events so far, less that of the bucket */
    bool is_touched;
};

static struct allocation_change *balance_of(struct audit *audit, uint32_t category)
{
    if (category >= audit->balances.count)
        ARRAY_RESIZE(&audit->balances, (size_t)category + 1);
    struct balance *balance = &audit->balances.items[category];
    if (!balance->is_touched)
        ARRAY_PUSH(&audit->touched, category);
    balance->is_touched = true;
    return &balance->change;
}

void audit_add(struct audit *audit, uint32_t category, const struct allocation_change *change)
{
    change_add(balance_of(audit, category), change);
}

static void note(struct disagreement *disagreement, int64_t time_ns, uint32_t category)
{
    if (!disagreement->bucket_count++) {
        disagreement->first_ns = time_ns;
        disagreement->first_category = category;
    }
}

/* Adds the categories that the events touched into the ledger's sums, as the buckets do. */
static void add_sums(struct audit *audit)
{
    struct ledger *ledger = audit->ledger;
    struct allocation_change of_kind[ALLOCATION_TOTAL + 1] = {0};
    ARRAY_EACH (const uint32_t, category, &audit->touched)
        change_add(&of_kind[ledger->categories.items[*category].kind],
                   &audit->balances.items[*category].change);
    for (uint32_t sum = 0; sum < ledger_sum_count(ledger); sum++) {
        for (enum allocation_kind kind = 0; kind < ALLOCATION_TOTAL; kind++)
            if (allocation_is_in_sum(kind, ledger->categories.items[sum].kind))
                change_add(balance_of(audit, sum), &of_kind[kind]);
    }
}

/* With no bucket, the events came after the last. With no time, they are only summed. */
static void settle(struct audit *audit, const struct bucket *bucket, int64_t time_ns)
{
    struct ledger *ledger = audit->ledger;
    add_sums(audit);
    ARRAY_EACH (const uint32_t, category, &audit->touched)
        change_add(&ledger->categories.items[*category].whole_run,
                   &audit->balances.items[*category].change);

    struct bucket_row row;
    for (size_t cursor = 0; bucket && ledger_next_row(ledger, bucket, &cursor, &row);)
        change_subtract(balance_of(audit, row.category), &row.change);

    uint32_t odd_category = NO_CATEGORY, odd_sum = NO_CATEGORY;
    ARRAY_EACH (const uint32_t, category, &audit->touched) {
        if (!change_is_zero(&audit->balances.items[*category].change))
            *(ledger->categories.items[*category].is_sum ? &odd_sum : &odd_category) = *category;
        audit->balances.items[*category] = (struct balance){0};
    }
    audit->touched.count = 0;
    if (odd_category != NO_CATEGORY && time_ns != NO_TIME)
        note(&audit->of_categories, time_ns, odd_category);
    else if (odd_sum != NO_CATEGORY && time_ns != NO_TIME)
        note(&audit->of_sums, time_ns, odd_sum);
}

static void settle_next_bucket(struct audit *audit)
{
    const struct bucket *bucket = &audit->ledger->buckets.items[audit->bucket++];
    settle(audit, bucket, bucket->range.start_ns);
}

void audit_reach(struct audit *audit, uint32_t event)
{
    const struct ledger *ledger = audit->ledger;
    while (audit->bucket < ledger->buckets.count &&
           event > ledger->buckets.items[audit->bucket].last_event)
        settle_next_bucket(audit);
}

void audit_finish(struct audit *audit, bool is_cut)
{
    while (!is_cut && audit->bucket < audit->ledger->buckets.count)
        settle_next_bucket(audit);
    settle(audit, NULL, is_cut ? NO_TIME : ledger_end_ns(audit->ledger));
}

void audit_clear(struct audit *audit)
{
    ARRAY_CLEAR(&audit->balances);
    ARRAY_CLEAR(&audit->touched);
}
