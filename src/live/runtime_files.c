#include "live/runtime_files.h"

#include <glob.h>
#include <json.h>

#include "base/system.h"
#include "base/text.h"

/* A user's own runtime writes some of them. */
enum {
    LARGEST_FILE = 32 << 20
};

static void json_release(struct json_object **json)
{
    json_object_put(*json);
}

/* These take NULL, and give it for whatever is missing or of another type. */
static struct json_object *json_read(const char *path)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    return file_read_regular(path, LARGEST_FILE, &text) ? json_tokener_parse(buffer_text(&text))
                                                        : NULL;
}

static const char *json_text(struct json_object *json)
{
    return json_object_is_type(json, json_type_string) ? json_object_get_string(json) : NULL;
}

static struct json_object *json_item(struct json_object *list, size_t index)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_get_idx(list, index)
                                                      : NULL;
}

static const char *json_text_at(struct json_object *json, const char *key)
{
    return json_text(json_object_object_get(json, key));
}

struct state_format {
    const char *file;
    const char *pid;
    const char *started;
};

static const char *bundle_in(struct json_object *state)
{
    struct json_object *labels =
        json_object_object_get(json_object_object_get(state, "config"), "labels");
    const char *label;
    for (size_t i = 0; (label = json_text(json_item(labels, i))); i++) {
        if (text_starts_with(label, "bundle="))
            return label + strlen("bundle=");
    }
    return json_text_at(state, "bundle");
}

static void read_state(struct arena *arena, const char *folder, struct state_format format,
                       struct runtime_states *states)
{
    CLEANUP(json_release)
    struct json_object *json = json_read(arena_printf(arena, "%s/%s", folder, format.file));
    pid_t pid = json_object_get_int(json_object_object_get(json, format.pid));
    struct process_facts facts;
    /* The file outlives the container, and the pid may be another's by now. */
    if (!process_facts_read(pid, &facts) || !process_live_thread(pid) ||
        facts.started != json_object_get_uint64(json_object_object_get(json, format.started)))
        return;
    const char *bundle = bundle_in(json);
    states->items = arena_grow(arena, states->items, states->count, sizeof *states->items);
    states->items[states->count++] = (struct runtime_state){
        arena_strdup(arena, basename(folder)), pid, bundle ? arena_strdup(arena, bundle) : NULL};
}

void runtime_states_read(struct arena *arena, const char *root, struct runtime_states *states)
{
    static const struct state_format formats[] = {
        {"state.json", "init_process_pid", "init_process_start"},
        {"status", "pid", "process-start-time"},
    };
    const char *pattern = arena_printf(
        arena, "%s/run/{,user/*/}{runc,crun,docker/runtime-*/*,containerd/runc/*}/*", root);
    glob_t folders = {0};
    glob(pattern, GLOB_BRACE | GLOB_ONLYDIR, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(formats); j++)
            read_state(arena, folders.gl_pathv[i], formats[j], states);
    }
    globfree(&folders);
}

struct naming {
    struct arena *arena;
    const char *root;
    const char *id;
    struct strings *names;
};

static void add_name(const struct naming *naming, const char *name)
{
    if (name && *name && !strings_have(*naming->names, name))
        strings_add(naming->names, naming->arena, arena_strdup(naming->arena, name));
}

static struct json_object *read_in(const struct naming *naming, const char *folder,
                                   const char *file)
{
    return json_read(arena_printf(naming->arena, "%s%s/%s", naming->root, folder, file));
}

static void name_from_annotations(const struct naming *naming, struct json_object *annotations)
{
    static const struct {
        const char *container;
        const char *pod;
    } keys[] = {
        {"io.kubernetes.cri.container-name", "io.kubernetes.cri.sandbox-name"}, /* containerd */
        {"io.kubernetes.container.name", "io.kubernetes.pod.name"},             /* CRI-O */
    };
    add_name(naming, json_text_at(annotations, "nerdctl/name"));
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        const char *container = json_text_at(annotations, keys[i].container);
        const char *pod = json_text_at(annotations, keys[i].pod);
        if (container && pod)
            add_name(naming, arena_printf(naming->arena, "%s/%s", pod, container));
        add_name(naming, container);
    }
}

/* Its data may be anywhere, but the container's /etc/hostname is mounted from there. */
static void name_from_docker(const struct naming *naming, struct json_object *mounts)
{
    const char *folder = arena_printf(naming->arena, "/var/lib/docker/containers/%s", naming->id);
    const char *ending = arena_printf(naming->arena, "/containers/%s/hostname", naming->id);
    for (size_t i = 0; json_item(mounts, i); i++) {
        const char *source = json_text_at(json_item(mounts, i), "source");
        if (source && text_ends_with(source, ending))
            folder = arena_strndup(naming->arena, source, strlen(source) - strlen("/hostname"));
    }
    CLEANUP(json_release) struct json_object *json = read_in(naming, folder, "config.v2.json");
    const char *name = json_text_at(json, "Name");
    add_name(naming, name ? name + (*name == '/') : NULL);
}

/* The bundle is STORE/ID/userdata. */
static void name_from_podman(const struct naming *naming, const char *bundle)
{
    static const char *const lists[] = {"containers.json", "volatile-containers.json"};
    const char *store = bundle ? arena_printf(naming->arena, "%s/../..", bundle)
                               : "/var/lib/containers/storage/overlay-containers";
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        CLEANUP(json_release) struct json_object *list = read_in(naming, store, lists[i]);
        for (size_t j = 0; json_item(list, j); j++) {
            const char *id = json_text_at(json_item(list, j), "id");
            if (id && strcmp(id, naming->id) == 0)
                add_name(naming, json_text(json_item(
                                     json_object_object_get(json_item(list, j), "names"), 0)));
        }
    }
}

void runtime_names_read(struct arena *arena, const char *root, const char *id, const char *bundle,
                        struct strings *names)
{
    struct naming naming = {arena, root, id, names};
    CLEANUP(json_release)
    struct json_object *config = bundle ? read_in(&naming, bundle, "config.json") : NULL;
    name_from_annotations(&naming, json_object_object_get(config, "annotations"));
    name_from_docker(&naming, json_object_object_get(config, "mounts"));
    name_from_podman(&naming, bundle);
}
