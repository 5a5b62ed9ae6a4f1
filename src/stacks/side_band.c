#include "stacks/side_band.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/reader.h"
#include "base/system.h"
#include "run/bpf_calls.h"

enum {
    RING_BYTES = 512 << 10
};

struct side_ring {
    int fd;
    struct perf_event_mmap_page *header;
    size_t size;
};

static int open_event(bool of_all, int cpu)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME,
        .inherit = !of_all,
        .mmap = true,
        .mmap2 = true,
        .comm = true,
        .comm_exec = true,
        .task = true,
        .namespaces = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        .watermark = true,
        .wakeup_watermark = 1,
    };
    return (int)syscall(SYS_perf_event_open, &event, of_all ? -1 : 0, cpu, -1,
                        PERF_FLAG_FD_CLOEXEC);
}

static struct error *explain(int number)
{
    struct error *error = error_from_errno(number, "cannot follow the processes' mappings");
    if (number == EACCES)
        return error_hint(error, "$ustack and :symbol need CAP_PERFMON, or CAP_SYS_ADMIN where "
                                 "kernel.perf_event_paranoid is above 2");
    return error_hint(
        error, "$ustack and :symbol need perf_event_open, and a descriptor and 512K of locked "
               "memory for each CPU");
}

struct error *side_band_init(struct side_band *band, bool of_all, int epoll_fd)
{
    size_t cpus = possible_cpus();
    band->rings = memory_zeroed(cpus * sizeof *band->rings);
    for (size_t cpu = 0; cpu < cpus; cpu++) {
        int fd = open_event(of_all, (int)cpu);
        /* It is offline. */
        if (fd < 0 && errno == ENODEV)
            continue;
        if (fd < 0)
            return explain(errno);
        struct side_ring *ring = &band->rings[band->count++];
        *ring = (struct side_ring){.fd = fd, .size = (size_t)sysconf(_SC_PAGESIZE) + RING_BYTES};
        ring->header = mmap(NULL, ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (ring->header == MAP_FAILED ||
            epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}))
            return explain(errno);
    }
    return NULL;
}

void side_band_deinit(struct side_band *band)
{
    for (size_t i = 0; i < band->count; i++) {
        if (band->rings[i].header != MAP_FAILED)
            munmap(band->rings[i].header, band->rings[i].size);
        fd_close(&band->rings[i].fd);
    }
    free(band->rings);
}

static void read_mapping(struct reader *reader, struct code_mapping *mapping)
{
    mapping->start = reader_number(reader, sizeof(uint64_t));
    mapping->end = mapping->start + reader_number(reader, sizeof(uint64_t));
    mapping->offset = reader_number(reader, sizeof(uint64_t));
    mapping->device = reader_number(reader, sizeof(uint64_t));
    mapping->inode = reader_number(reader, sizeof(uint64_t));
    /* Behind the inode's generation, the protection and the flags. */
    mapping->path = (const char *)reader->bytes.data + reader->position + 2 * sizeof(uint64_t);
}

static void read_namespaces(struct reader *reader, struct report *report)
{
    uint64_t count = reader_number(reader, sizeof(uint64_t));
    for (uint64_t i = 0; i < count; i++) {
        reader_number(reader, sizeof(uint64_t));
        uint64_t inode = reader_number(reader, sizeof(uint64_t));
        if (i == MNT_NS_INDEX || i == PID_NS_INDEX)
            *(i == MNT_NS_INDEX ? &report->mount_namespace : &report->pid_namespace) = inode;
    }
}

/* False for a record that is of no interest. */
static bool read_report(const struct perf_event_header *header, struct report *report)
{
    struct reader reader = {.bytes = {(const uint8_t *)header, header->size},
                            .position = sizeof *header};
    report->pid = (uint32_t)reader_number(&reader, sizeof(uint32_t));
    report->parent = (uint32_t)reader_number(&reader, sizeof(uint32_t));
    switch (header->type) {
    case PERF_RECORD_MMAP2:
        report->kind = REPORT_MAPPING;
        read_mapping(&reader, &report->mapping);
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        report->kind = header->type == PERF_RECORD_FORK ? REPORT_FORK : REPORT_EXIT;
        return reader_number(&reader, sizeof(uint32_t)) == report->pid;
    case PERF_RECORD_COMM:
        report->kind = REPORT_EXEC;
        return header->misc & PERF_RECORD_MISC_COMM_EXEC;
    case PERF_RECORD_NAMESPACES:
        report->kind = REPORT_NAMESPACES;
        read_namespaces(&reader, report);
        return true;
    default:
        report->kind = REPORT_LOSS;
        return header->type == PERF_RECORD_LOST;
    }
}

static void copy_out(const struct side_ring *ring, uint64_t position, void *out, size_t size)
{
    const char *data = (const char *)ring->header + ring->size - RING_BYTES;
    size_t start = position % RING_BYTES;
    size_t first = SMALLER(size, RING_BYTES - start);
    memcpy(out, data + start, first);
    memcpy((char *)out + first, data, size - first);
}

static int earliest_first(const void *left, const void *right)
{
    return COMPARE(((const struct report *)left)->time_ns, ((const struct report *)right)->time_ns);
}

/* One that is later has to wait: what led to it may still be on its way to another CPU's ring. */
size_t side_band_take(struct side_band *band, uint64_t until_ns, struct arena *arena,
                      struct report **reports)
{
    size_t count = 0;
    *reports = arena_grow(arena, NULL, 0, sizeof **reports);
    for (const struct side_ring *ring = band->rings; ring < band->rings + band->count; ring++) {
        uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
        uint64_t tail = ring->header->data_tail;
        for (struct perf_event_header header; tail < head; tail += header.size) {
            struct report report = {0};
            copy_out(ring, tail, &header, sizeof header);
            copy_out(ring, tail + header.size - sizeof report.time_ns, &report.time_ns,
                     sizeof report.time_ns);
            if (report.time_ns > until_ns)
                break;
            void *whole = arena_alloc(arena, header.size);
            copy_out(ring, tail, whole, header.size);
            if (!read_report(whole, &report))
                continue;
            *reports = arena_grow(arena, *reports, count, sizeof report);
            (*reports)[count++] = report;
        }
        __atomic_store_n(&ring->header->data_tail, tail, __ATOMIC_RELEASE);
    }
    qsort(*reports, count, sizeof **reports, earliest_first);
    return count;
}
