#include "base/table.h"

#include <stdint.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

struct table_slot {
    const void *key; /* NULL if the slot is free */
    size_t size;
    void *value;
};

/* FNV-1a, with the well-mixed high half folded into the low bits that pick a slot. */
static size_t hash(const uint8_t *key, size_t size)
{
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ key[i]) * UINT64_C(0x100000001b3);
    return (size_t)(sum ^ sum >> 32);
}

static struct table_slot *find(const struct table *table, const void *key, size_t size)
{
    for (size_t i = hash(key, size);; i++) {
        struct table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->key || (slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

static void grow(struct table *table, struct arena *arena)
{
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = arena_alloc(arena, table->capacity * sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key)
            *find(table, old.slots[i].key, old.slots[i].size) = old.slots[i];
    }
}

void **table_at(struct table *table, struct arena *arena, const void *key, size_t size)
{
    if (2 * table->count >= table->capacity)
        grow(table, arena);
    struct table_slot *slot = find(table, key, size);
    if (!slot->key) {
        *slot = (struct table_slot){arena_copy(arena, key, size), size, NULL};
        table->count++;
    }
    return &slot->value;
}

bool table_add(struct table *table, struct arena *arena, const void *key, size_t size)
{
    size_t earlier = table->count;
    table_at(table, arena, key, size);
    return table->count > earlier;
}

bool table_has(const struct table *table, const void *key, size_t size)
{
    return table->capacity && find(table, key, size)->key;
}

void *table_get(const struct table *table, const void *key, size_t size)
{
    return table->capacity ? find(table, key, size)->value : NULL;
}
