#include "image/debuginfod.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"
#include "base/table.h"
#include "image/debuginfod_servers.h"
#include "image/side_file.h"

enum {
    USUAL_PATIENCE_SECONDS = 8,
    LONGEST_BUILD_ID = 64 /* that libdebuginfod takes */
};

struct debuginfod {
    struct arena arena;
    struct download_listener listener;
    struct servers servers;
    const char *cache;
    long patience_seconds;
    bool may_ask;
    bool is_broken;     /* for a reason on this side */
    struct table asked; /* by the path in the cache */
};

struct request {
    struct served_file file;
    struct bytes build_id;
    const char *what;
    const char *path; /* in the cache */
};

struct debuginfod *debuginfod_create(struct download_listener listener)
{
    if (!servers_are_listed())
        return NULL;
    struct debuginfod *debuginfod = memory_zeroed(sizeof *debuginfod);
    const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
    char *end = NULL;
    long seconds = timeout ? strtol(timeout, &end, 10) : 0;
    debuginfod->patience_seconds = end == timeout ? USUAL_PATIENCE_SECONDS : seconds;
    debuginfod->listener = listener;
    debuginfod->cache = debuginfod_cache_folder(&debuginfod->arena);
    debuginfod->may_ask = true;
    debuginfod->servers = servers_read(&debuginfod->arena);
    return debuginfod;
}

void debuginfod_destroy(struct debuginfod **debuginfod)
{
    if (*debuginfod)
        arena_deinit(&(*debuginfod)->arena);
    free(*debuginfod);
    *debuginfod = NULL;
}

bool debuginfod_allow_asking(struct debuginfod *debuginfod, bool is_allowed)
{
    if (!debuginfod)
        return false;
    bool was_allowed = debuginfod->may_ask;
    debuginfod->may_ask = is_allowed;
    return was_allowed;
}

/* NULL if `path` holds what was asked for. Other clients record a miss as an empty file. */
static const char *objection(struct arena *arena, const struct request *request, const char *path)
{
    if (request->file.kind == SERVED_SOURCE)
        return file_is_regular(path) ? NULL : "it is not a file";
    CLEANUP(elf_file_close) struct elf_file file = {0};
    error_destroy(elf_file_open_any(&file, path));
    if (!file.elf)
        return "it is not a whole ELF file";
    return elf_file_has_build_id(&file, request->build_id)
               ? NULL
               : side_file_other_build(arena, file.build_id, request->build_id);
}

/* A file that has only symbols is kept, but a better one may be had. */
static bool is_answered(struct arena *arena, const struct request *request)
{
    if (objection(arena, request, request->path))
        return false;
    CLEANUP(elf_file_close) struct elf_file file = {0};
    if (request->file.kind == SERVED_DEBUGINFO)
        error_destroy(elf_file_open_any(&file, request->path));
    /* dwz's shared file may have nothing but strings. */
    return !file.elf || elf_file_has_dwarf(&file) ||
           elf_find_section(file.elf, ".debug_str", &(GElf_Shdr){0});
}

static const char *explain_library(struct arena *arena, const char *problem)
{
    if (!debuginfod_is_built_in())
        return problem;
    return arena_printf(arena, "cannot load libdebuginfod (Debian: apt install libdebuginfod1): %s",
                        problem);
}

static const char *give_up(struct debuginfod *debuginfod, const char *reason)
{
    debuginfod->is_broken = true;
    return arena_printf(&debuginfod->arena, "no debuginfod server is asked: %s", reason);
}

/* Takes `error`. */
static const char *give_up_on_cache(struct debuginfod *debuginfod, struct error *error)
{
    const char *reason = arena_printf(
        &debuginfod->arena, "%s; DEBUGINFOD_CACHE_PATH can name another folder", error->message);
    error_destroy(error);
    return give_up(debuginfod, reason);
}

static const char *describe_failure(const struct download *download, int number,
                                    struct arena *arena)
{
    switch (number) {
    case ETIMEDOUT:
        return arena_printf(arena, "it stalled for %ld s (DEBUGINFOD_TIMEOUT sets that limit)",
                            download->patience_seconds);
    case ETIME:
        return "it was too slow for DEBUGINFOD_TIMEOUT or DEBUGINFOD_MAXTIME";
    case EPIPE:
        return "the download broke off";
    case EHOSTUNREACH:
        return "its name cannot be resolved";
    case ECONNREFUSED:
        return "it cannot be reached, or its certificate is not trusted";
    case EINVAL:
        return "that is not a URL";
    default:
        return strerror(number);
    }
}

/* Draws the lesson from a failure, and returns the warning for it, or NULL. */
static const char *learn(struct debuginfod *debuginfod, struct server *server,
                         const struct download *download, int number)
{
    struct arena *arena = &debuginfod->arena;
    switch (number) {
    case ENOENT:
        return NULL;
    case ELIBACC:
        return give_up(debuginfod, explain_library(arena, download->library_problem));
    case ECANCELED:
        return give_up(debuginfod, "the download was cancelled");
    case EIO:
    case ENOSPC:
        return give_up_on_cache(debuginfod, error_create(ERROR_FAILED, "%s does not fit in %s",
                                                         download->progress.what, download->cache));
    case EFBIG:
    case ENAMETOOLONG:
        return arena_printf(arena, "%s was not downloaded: %s", download->progress.what,
                            number == EFBIG ? "it is over DEBUGINFOD_MAXSIZE" : strerror(number));
    default:
        server->has_failed = true;
        return arena_printf(arena, "the debuginfod server %s is not asked again: %s", server->name,
                            describe_failure(download, number, arena));
    }
}

/* Returns a warning, or NULL. */
static const char *download_to_cache(struct debuginfod *debuginfod, struct server *server,
                                     const struct request *request, const struct endings *endings)
{
    CLEANUP(staging_deinit) struct staging staging;
    struct error *error = staging_init(&staging, debuginfod->cache);
    if (error)
        return give_up_on_cache(debuginfod, error);
    struct download download = {.file = request->file,
                                .urls = server->urls,
                                .cache = debuginfod->cache,
                                .staging = &staging,
                                .patience_seconds = debuginfod->patience_seconds,
                                .endings = endings,
                                .listener = &debuginfod->listener,
                                .progress = {.what = request->what, .server = server->name}};
    int number = download_run(&download);
    if (number)
        return learn(debuginfod, server, &download, number);
    const char *fault = objection(&debuginfod->arena, request, staging.file);
    if (fault)
        return arena_printf(&debuginfod->arena, "what %s sent as %s was not used: %s", server->name,
                            request->what, fault);
    error = staging_publish(&staging, request->path);
    return error ? give_up_on_cache(debuginfod, error) : NULL;
}

static void ask(struct debuginfod *debuginfod, struct server *server, const struct request *request)
{
    if (server->has_failed || debuginfod->is_broken)
        return;
    struct endings endings;
    endings_hold(&endings);
    const char *warning = download_to_cache(debuginfod, server, request, &endings);
    endings_release(&endings);
    if (warning)
        debuginfod->listener.warn(warning);
}

/* `name` is the source's path, or else the owner. */
static const char *find(struct debuginfod *debuginfod, enum served_kind kind, struct bytes build_id,
                        const char *name)
{
    static const char *const leads[] = {[SERVED_DEBUGINFO] = "the debuginfo of",
                                        [SERVED_EXECUTABLE] = "the code of",
                                        [SERVED_SOURCE] = "the source"};
    if (!debuginfod || build_id.size == 0 || build_id.size > LONGEST_BUILD_ID)
        return NULL;
    struct arena *arena = &debuginfod->arena;
    struct request request = {.file = {.kind = kind, .build_id = build_id_text(arena, build_id)},
                              .build_id = build_id,
                              .what = arena_printf(arena, "%s %s", leads[kind], name)};
    /* The protocol has only absolute paths. */
    if (kind == SERVED_SOURCE)
        request.file.source = arena_printf(arena, "/%s", name + (name[0] == '/'));
    request.path = debuginfod_cache_path(debuginfod->cache, &request.file, arena);
    bool may_ask = debuginfod->may_ask &&
                   table_add(&debuginfod->asked, arena, request.path, strlen(request.path));
    for (size_t i = 0; may_ask && i < debuginfod->servers.count && !is_answered(arena, &request);
         i++)
        ask(debuginfod, &debuginfod->servers.items[i], &request);
    return objection(arena, &request, request.path) ? NULL : request.path;
}

const char *debuginfod_debug_file(struct debuginfod *debuginfod, struct bytes build_id,
                                  const char *owner)
{
    return find(debuginfod, SERVED_DEBUGINFO, build_id, owner);
}

const char *debuginfod_whole_file(struct debuginfod *debuginfod, struct bytes build_id,
                                  const char *owner)
{
    const char *debug = debuginfod_debug_file(debuginfod, build_id, owner);
    CLEANUP(elf_file_close) struct elf_file file = {0};
    if (debug)
        error_destroy(elf_file_open_any(&file, debug));
    if (!file.elf || !elf_file_has_dwarf(&file))
        return NULL;
    const char *code =
        elf_file_has_code(&file) ? NULL : find(debuginfod, SERVED_EXECUTABLE, build_id, owner);
    return code ? code : debug;
}

const char *debuginfod_cached_debug_file(struct debuginfod *debuginfod, struct bytes build_id)
{
    bool was_allowed = debuginfod_allow_asking(debuginfod, false);
    const char *path = debuginfod_debug_file(debuginfod, build_id, "");
    debuginfod_allow_asking(debuginfod, was_allowed);
    return path;
}

const char *debuginfod_source_file(struct debuginfod *debuginfod, struct bytes build_id,
                                   const char *path)
{
    return find(debuginfod, SERVED_SOURCE, build_id, path);
}

const char *debuginfod_advice(const struct debuginfod *debuginfod)
{
    if (!debuginfod_is_built_in())
        return debuginfod_library_problem();
    if (debuginfod)
        return "nothing came from DEBUGINFOD_URLS (DEBUGINFOD_VERBOSE=1 shows each request)";
    if (servers_are_listed())
        return "--no-debuginfod keeps xprobe from asking the servers in DEBUGINFOD_URLS";
    return "DEBUGINFOD_URLS names no server to download from (sudo drops it, unless given "
           "--preserve-env=DEBUGINFOD_URLS)";
}

struct error *debuginfod_check(struct debuginfod *debuginfod, const char **servers)
{
    if (!debuginfod)
        return error_create(ERROR_FAILED, "%s", debuginfod_advice(NULL));
    struct arena *arena = &debuginfod->arena;
    const char *problem = debuginfod_library_problem();
    if (problem)
        return error_create(ERROR_FAILED, "%s", explain_library(arena, problem));
    *servers = "";
    for (size_t i = 0; i < debuginfod->servers.count; i++)
        *servers = arena_printf(arena, "%s%s%s", *servers, i ? " " : "",
                                debuginfod->servers.items[i].name);
    return NULL;
}
