#include "output/selection.h"

#include "output/reading.h"

struct selection selection_of(const struct value *aggregate, const struct record *record)
{
    if (!aggregate->has_selector)
        return (struct selection){.children = aggregate->children,
                                  .count = aggregate->child_count,
                                  .truncated = aggregate->truncated};
    struct reading selector = reading_of(aggregate->children, record);
    const struct value *others = aggregate->children + 1;
    size_t count = aggregate->child_count - 1;
    if (selector.status != STATUS_OK)
        return (struct selection){.status = selector.status};
    if (aggregate->kind == VALUE_ARRAY)
        return (struct selection){.children = others,
                                  .count = SMALLER(selector.low, count),
                                  .truncated = selector.low > count};
    if (selector.low >= count)
        return (struct selection){.status = STATUS_OTHER_VARIANT};
    return (struct selection){.children = others + selector.low, .count = 1, .is_variant = true};
}
