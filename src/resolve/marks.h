/* mark(KEY...) in one probe, and $since(EVENT, KEY...) in another. */
#pragma once

#include "resolve/arguments.h"

/* What other probes know of a probe that sets a mark. */
struct mark {
    const struct probe *probe;
    size_t index;
    size_t key_count;
    bool is_used;
    uint32_t string_keys; /* a bit for each key that is one */
    bool has_keys;        /* a site has given `string_keys` */
    /* The sites whose values are laid out differently. A mark's record has an index into this. */
    const struct site **shapes;
    size_t shape_count;
    struct table operands; /* of its values that are pointers or have no type, by name */
};

/* For the probe that is being resolved. Probes that were given one name set one mark. */
MUST_CHECK struct error *marks_declare(const struct resolve_request *request,
                                       const struct probe *probe);
/* Makes the site's values those of the mark. A key that fails gives its index in `*failed`. */
MUST_CHECK struct error *marks_set(const struct evaluation *evaluation,
                                   const struct expr *const *keys, size_t *failed);
void marks_lay_out(const struct resolve_request *request, struct site *site);

/* NULL if no earlier probe sets one under that name. */
struct mark *marks_find(const struct evaluation *evaluation, const char *event);
/* Gives the address of the mark's record for `since`, an EXPR_SINCE. */
MUST_CHECK struct error *marks_use(const struct evaluation *evaluation, const struct expr *since,
                                   const struct fetch **record);
