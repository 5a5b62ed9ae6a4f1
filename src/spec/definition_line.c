#include "spec/definition_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Ends `text` at `separator`, and returns what follows; NULL if `separator` is. */
static char *split_at(char *separator)
{
    if (separator)
        *separator++ = '\0';
    return separator;
}

/* p:GROUP/EVENT, or r:GROUP/EVENT with perhaps a number after the r. */
static bool parse_head(char *word, struct definition_line *line)
{
    char *group = split_at(strchr(word, ':'));
    line->group = group;
    line->event = group ? split_at(strchr(group, '/')) : NULL;
    line->at_return = word[0] == 'r';
    return line->event && (word[0] == 'p' || word[0] == 'r');
}

/* PATH:0xOFFSET, with perhaps a semaphore's offset in parentheses. */
static bool parse_file_place(char *word, struct definition_line *line)
{
    char *offset = split_at(strrchr(word, ':'));
    const char *semaphore = offset ? split_at(strchr(offset, '(')) : NULL;
    line->path = word;
    line->semaphore = semaphore ? strtoull(semaphore, NULL, 0) : 0;
    line->offset = offset ? strtoull(offset, NULL, 0) : 0;
    return offset != NULL;
}

/* [MODULE:]SYMBOL[+OFFSET], or an address. */
static void parse_kernel_place(char *word, struct definition_line *line)
{
    char *symbol = split_at(strchr(word, ':'));
    if (!symbol && isdigit((unsigned char)word[0]))
        return;
    line->module = symbol ? word : NULL;
    symbol = symbol ? symbol : word;
    const char *offset = split_at(strchr(symbol, '+'));
    line->symbol = symbol;
    line->offset = offset ? strtoull(offset, NULL, 0) : 0;
}

bool definition_line_parse(struct arena *arena, const char *text, bool is_uprobe,
                           struct definition_line *line)
{
    *line = (struct definition_line){.text = text};
    char *rest = arena_strdup(arena, text);
    char *head = strsep(&rest, " ");
    char *place = strsep(&rest, " ");
    if (!place || !parse_head(head, line))
        return false;
    line->place = arena_strdup(arena, place);
    while (rest) {
        char *field = strsep(&rest, " ");
        if (split_at(strchr(field, '=')))
            strings_add(&line->fields, arena, field);
    }
    if (is_uprobe)
        return parse_file_place(place, line);
    parse_kernel_place(place, line);
    return true;
}
