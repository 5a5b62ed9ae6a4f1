#include "cli/filter.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "resolve/qualified_name.h"
#include "spec/name.h"

enum {
    LONGEST_FILTER = 4096, /* which also bounds the recursion */
};

struct filter {
    char sign; /* '!', '&' or '|'; 0 for a glob */
    const char *glob;
    const struct filter *left;
    const struct filter *right;
};

struct parser {
    struct arena *arena;
    const char *text;
    size_t at;
};

static struct error *parse_joined(struct parser *parser, char sign, const struct filter **filter);

static const struct filter *make(struct arena *arena, struct filter node)
{
    return arena_copy(arena, &node, sizeof node);
}

static bool take(struct parser *parser, char sign)
{
    while (isspace((unsigned char)parser->text[parser->at]))
        parser->at++;
    bool found = parser->text[parser->at] == sign;
    parser->at += found;
    return found;
}

static struct error *expected(const struct parser *parser, const char *what)
{
    struct span span = {parser->text, parser->at, parser->text[parser->at] != '\0'};
    return error_hint(error_at(ERROR_USAGE, span, "expected %s in the filter", what),
                      "a filter joins globs with ! & | and parentheses, as in 'vfs_* & !*read*'");
}

static size_t glob_length(const char *text)
{
    size_t length = 0;
    while (text[length] && !strchr("!&|()", text[length]) &&
           !isspace((unsigned char)text[length])) {
        bool is_pair = (text[length] == '\\' && text[length + 1]) ||
                       (text[length] == '[' && text[length + 1] == '!');
        /* The receiver of a Go method, as in main.(*T).Run. */
        size_t receiver = text[length] == '.' && text[length + 1] == '('
                              ? name_bracket_length(text + length + 1)
                              : 0;
        length += is_pair ? 2 : 1 + receiver;
    }
    return length;
}

static struct error *parse_term(struct parser *parser, const struct filter **filter)
{
    if (take(parser, '!')) {
        TRY(parse_term(parser, filter));
        *filter = make(parser->arena, (struct filter){.sign = '!', .left = *filter});
        return NULL;
    }
    if (take(parser, '(')) {
        TRY(parse_joined(parser, '|', filter));
        return take(parser, ')') ? NULL : expected(parser, "')'");
    }
    const char *start = parser->text + parser->at;
    size_t length = glob_length(start);
    if (length == 0)
        return expected(parser, "a name or a glob");
    parser->at += length;
    *filter =
        make(parser->arena, (struct filter){.glob = arena_strndup(parser->arena, start, length)});
    return NULL;
}

/* '&' binds more tightly than '|'. */
static struct error *parse_joined(struct parser *parser, char sign, const struct filter **filter)
{
    const struct filter *all = NULL;
    do {
        const struct filter *next = NULL;
        TRY(sign == '|' ? parse_joined(parser, '&', &next) : parse_term(parser, &next));
        all = all ? make(parser->arena, (struct filter){.sign = sign, .left = all, .right = next})
                  : next;
    } while (take(parser, sign));
    *filter = all;
    return NULL;
}

struct error *filter_widen(const struct filter **filter, struct arena *arena, const char *text)
{
    if (strlen(text) > LONGEST_FILTER)
        return error_hint(
            error_create(ERROR_USAGE, "the filter is longer than %d bytes", LONGEST_FILTER),
            "split it: a name is listed if any --filter accepts it");
    struct parser parser = {.arena = arena, .text = text};
    const struct filter *added = NULL;
    TRY(parse_joined(&parser, '|', &added));
    if (text[parser.at])
        return expected(&parser, "'&' or '|'");
    *filter = *filter ? make(arena, (struct filter){.sign = '|', .left = added, .right = *filter})
                      : added;
    return NULL;
}

bool filter_has_initial(const struct filter *filter, char character)
{
    for (; filter; filter = filter->right) {
        if ((filter->glob && filter->glob[0] == character) ||
            filter_has_initial(filter->left, character))
            return true;
    }
    return false;
}

static bool accepts(const struct filter *filter, const char *name,
                    bool (*fits)(const char *glob, const char *name))
{
    /* A loop, since each option adds a link on the right, and there may be any number of those. */
    for (; filter->sign == '|'; filter = filter->right) {
        if (accepts(filter->left, name, fits))
            return true;
    }
    switch (filter->sign) {
    case '!':
        return !accepts(filter->left, name, fits);
    case '&':
        return accepts(filter->left, name, fits) && accepts(filter->right, name, fits);
    default:
        return fits(filter->glob, name);
    }
}

static bool fits_whole(const char *glob, const char *name)
{
    return fnmatch(glob, name, 0) == 0;
}

static bool fits_event(const char *glob, const char *name)
{
    return fits_whole(glob, strchr(glob, ':') ? name : strchr(name, ':') + 1);
}

static bool fits_function(const char *glob, const char *name)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    return fits_whole(glob, name) ||
           (strpbrk(name, ":(<") && qualified_name_fits_glob(&arena, glob, name));
}

bool filter_accepts_function(const struct filter *filter, const char *name)
{
    return accepts(filter, name, fits_function);
}

bool filter_accepts(const struct filter *filter, const char *name)
{
    return accepts(filter, name, fits_whole);
}

bool filter_accepts_event(const struct filter *filter, const char *name)
{
    return accepts(filter, name, fits_event);
}
