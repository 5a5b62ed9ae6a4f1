/* libbpf would copy and index all of the kernel's BTF, which takes as long as the rest of a start.
 * A kernel that sorts its types lets the file be mapped; in the others, the task's comes early. */
#include "run/task_fields.h"

#include <bpf/btf.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"
#include "image/btf_file.h"

enum {
    WINDOW_SIZE = 4096, /* sysfs gives a page at a time */
    MOST_BYTES_READ = 1 << 20,
    FEWEST_MEMBERS = 64
};

struct window {
    int fd;
    struct bytes whole; /* empty unless the file is mapped */
    off_t start;
    ssize_t length;
    char bytes[WINDOW_SIZE];
};

static inline bool window_read(struct window *window, off_t at, void *out, size_t size)
{
    if (window->whole.data && (size_t)at + size <= window->whole.size) {
        memcpy(out, window->whole.data + at, size);
        return true;
    }
    if (at < window->start || at + (off_t)size > window->start + window->length) {
        window->start = at;
        window->length = pread(window->fd, window->bytes, sizeof window->bytes, at);
        if (window->length < (ssize_t)size)
            return false;
    }
    memcpy(out, window->bytes + (at - window->start), size);
    return true;
}

static bool is_text_at(struct window *window, off_t at, const char *text)
{
    char found[sizeof "task_struct"];
    return window_read(window, at, found, sizeof found) && strncmp(found, text, sizeof found) == 0;
}

/* What follows a type's record; negative for a kind that is not known. */
static off_t tail_size(const struct btf_type *type)
{
    static const struct {
        uint8_t fixed;
        uint8_t each;
    } tails[BTF_KIND_ENUM64 + 1] = {
        [BTF_KIND_INT] = {sizeof(uint32_t), 0},
        [BTF_KIND_ARRAY] = {sizeof(struct btf_array), 0},
        [BTF_KIND_STRUCT] = {0, sizeof(struct btf_member)},
        [BTF_KIND_UNION] = {0, sizeof(struct btf_member)},
        [BTF_KIND_ENUM] = {0, sizeof(struct btf_enum)},
        [BTF_KIND_FUNC_PROTO] = {0, sizeof(struct btf_param)},
        [BTF_KIND_VAR] = {sizeof(struct btf_var), 0},
        [BTF_KIND_DATASEC] = {0, sizeof(struct btf_var_secinfo)},
        [BTF_KIND_DECL_TAG] = {sizeof(struct btf_decl_tag), 0},
        [BTF_KIND_ENUM64] = {0, sizeof(struct btf_enum64)},
    };
    unsigned kind = btf_kind(type);
    return kind < ARRAY_LENGTH(tails) ? tails[kind].fixed + (off_t)tails[kind].each * btf_vlen(type)
                                      : -1;
}

static struct task_fields read_members(struct window *types, off_t at, size_t count,
                                       struct window *names, off_t names_start)
{
    struct task_fields fields = {0};
    struct btf_member member;
    for (; count && window_read(types, at, &member, sizeof member); count--, at += sizeof member) {
        uint32_t offset = BTF_MEMBER_BIT_OFFSET(member.offset) / 8;
        off_t name = names_start + member.name_off;
        if (is_text_at(names, name, "pid"))
            fields.pid = offset;
        else if (is_text_at(names, name, "tgid"))
            fields.tgid = offset;
        else if (is_text_at(names, name, "comm"))
            fields.comm = offset;
        if (fields.pid && fields.tgid && fields.comm)
            return fields;
    }
    return (struct task_fields){0};
}

static struct task_fields search(int fd, struct bytes whole)
{
    struct window types = {.fd = fd, .whole = whole};
    struct window names = types;
    struct btf_header header;
    if (!window_read(&types, 0, &header, sizeof header) || header.magic != BTF_MAGIC)
        return (struct task_fields){0};
    off_t names_start = (off_t)header.hdr_len + header.str_off;
    off_t at = (off_t)header.hdr_len + header.type_off;
    off_t end =
        at + (whole.size ? header.type_len : SMALLER(header.type_len, (uint32_t)MOST_BYTES_READ));
    for (struct btf_type type;
         at < end && window_read(&types, at, &type, sizeof type) && tail_size(&type) >= 0;
         at += tail_size(&type)) {
        at += sizeof type;
        if (btf_is_struct(&type) && btf_vlen(&type) >= FEWEST_MEMBERS &&
            is_text_at(&names, names_start + type.name_off, "task_struct"))
            return read_members(&types, at, btf_vlen(&type), &names, names_start);
    }
    return (struct task_fields){0};
}

struct task_fields task_fields_find(void)
{
    CLEANUP(fd_close) int fd = open(BTF_FOLDER "/vmlinux", O_RDONLY | O_CLOEXEC);
    struct stat status;
    /* A file that is mounted in its place may be another kernel's. */
    if (fd < 0 || fd_file_system(fd) != SYSFS_MAGIC || fstat(fd, &status) != 0)
        return (struct task_fields){0};
    size_t size = (size_t)status.st_size;
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping == MAP_FAILED)
        return search(fd, (struct bytes){0});
    struct task_fields fields = search(fd, (struct bytes){mapping, size});
    munmap(mapping, size);
    return fields;
}
