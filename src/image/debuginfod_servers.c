#include "image/debuginfod_servers.h"

#include <stdlib.h>

#include "base/text.h"

#define SEPARATORS " \t\n"

bool servers_are_listed(void)
{
    const char *urls = getenv(DEBUGINFOD_URLS);
    return urls && urls[strspn(urls, SEPARATORS)];
}

static const char *without_password(struct arena *arena, const char *url)
{
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : url;
    const char *at = memrchr(host, '@', strcspn(host, "/"));
    return at ? arena_printf(arena, "%.*s%s", (int)(host - url), url, at + 1) : url;
}

/* In newer versions of the library, a word such as ima:enforcing applies to the servers after it.
 */
struct servers servers_read(struct arena *arena)
{
    struct servers servers = {0};
    const char *policy = "";
    char *rest = arena_strdup(arena, getenv(DEBUGINFOD_URLS));
    for (const char *word; (word = strtok_r(rest, SEPARATORS, &rest));) {
        if (text_starts_with(word, "ima:")) {
            policy = word;
            continue;
        }
        servers.items = arena_grow(arena, servers.items, servers.count, sizeof *servers.items);
        servers.items[servers.count++] =
            (struct server){.urls = arena_printf(arena, "%s %s", policy, word),
                            .name = without_password(arena, word)};
    }
    return servers;
}
