#include "tests/unit/sample_event.h"

#include "arch/x86_64.h"

static void give_fetches(struct arena *arena, struct value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        give_fetches(arena, values[i].children, values[i].child_count);
        if (value_is_leaf(&values[i]) && !values[i].fetch)
            values[i].fetch = fetch_register(arena, X86_64_DI);
        if (values[i].size > sizeof(uint64_t))
            values[i].fetch_high = fetch_register(arena, X86_64_SI);
    }
}

struct sample_event sample_event_create(struct arena *arena, struct value *values, size_t count)
{
    static const struct object object = {.path = "/srv/app", .arch = &arch_x86_64};
    static const struct probe probe = {.event = "handle", .object = &object};
    /* The resolver allocates even an empty list. */
    values = values ? values : arena_alloc(arena, 0);
    struct site site = {.probe = &probe,
                        .object = probe.object,
                        .event = probe.event,
                        .name = "handle+0",
                        .values = values,
                        .value_count = count};
    give_fetches(arena, values, count);
    site_lay_out(&site, arena);

    struct record *record = arena_alloc(arena, site.largest_size);
    *record = (struct record){.time_ns = SAMPLE_STARTED_NS + 1,
                              .pid = 8127,
                              .tid = 8130,
                              .comm = "app",
                              .cpu = 3,
                              .size = site.fixed_size};
    memset(record->statuses, STATUS_OK, site.capture_count);
    return (struct sample_event){arena, site, record};
}

void sample_set_status(struct sample_event *event, const struct value *value,
                       enum value_status status)
{
    ((uint8_t *)event->record)[value->status_offset] = (uint8_t)status;
}

void sample_set_slot(struct sample_event *event, const struct value *value, const void *bytes,
                     size_t size)
{
    memcpy((char *)event->record + value->slot_offset, bytes, size);
}

void sample_set_string(struct sample_event *event, const struct value *value, const char *text)
{
    struct record_string slot = {event->record->size, strnlen(text, value->string_read_size - 1)};
    sample_set_slot(event, value, &slot, sizeof slot);
    memcpy((char *)event->record + slot.offset, text, slot.length);
    event->record->size += slot.length;
}

struct printer sample_printer(struct buffer *out)
{
    static const struct plan no_probes = {0};
    return (struct printer){.out = out,
                            .plan = &no_probes,
                            .started_monotonic_ns = SAMPLE_STARTED_NS,
                            .started_realtime_ns = INT64_C(1893585851204518000)};
}

const char *sample_print(const struct sample_event *event, const struct format *format)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    CLEANUP(printer_deinit) struct printer printer = sample_printer(&out);
    format->event(&printer, &event->site, event->record);
    return arena_strdup(event->arena, buffer_text(&out));
}
