#include "output/stack_text.h"

#include "base/escape.h"
#include "output/reading.h"

enum {
    INDENT = 4,
    WIDEST_ALIGNED_NAME = 48
};

/* func+0x1c, or else libc.so.6+0x271ca, or else the address. */
static void add_place(struct buffer *out, const struct stack_frame *frame)
{
    const char *base = frame->symbol;
    if (!base && frame->object)
        base = basename(frame->object);
    if (base)
        escape_name(out, base);
    if (frame->is_inlined || (frame->symbol && !frame->offset))
        return;
    buffer_add_text(out, base ? "+" : "");
    buffer_add_hex(out, frame->offset);
}

void stack_add_joined(struct buffer *out, struct stack stack, bool with_offsets)
{
    if (stack.cut)
        buffer_printf(out, "<%s>", stack.cut);
    for (size_t i = stack.count; i-- > 0;) {
        const struct stack_frame *frame = &stack.frames[i];
        buffer_add_text(out, stack.cut || i + 1 < stack.count ? ";" : "");
        size_t start = out->length;
        if (frame->symbol && !with_offsets)
            escape_name(out, frame->symbol);
        else
            add_place(out, frame);
        for (size_t at = start; at < out->length; at++)
            out->data[at] = (char)(out->data[at] == ';' ? ':' : out->data[at]);
    }
}

/* Returns its width. */
static size_t add_frame_name(struct buffer *out, const struct stack_frame *frame)
{
    size_t start = out->length;
    add_place(out, frame);
    buffer_add_text(out, frame->is_inlined ? " (inlined)" : "");
    return utf8_count_characters(out->data + start, out->length - start);
}

static void add_origin(struct buffer *out, const struct stack_frame *frame)
{
    if (frame->source.file) {
        escape_name(out, frame->source.file);
        buffer_printf(out, ":%u", frame->source.line);
    } else {
        escape_name(out, basename(frame->object));
    }
}

static void add_frames(struct buffer *out, const struct screen *screen, struct stack stack)
{
    size_t width = 0;
    size_t start = out->length;
    for (size_t i = 0; i < stack.count; i++) {
        size_t own = add_frame_name(out, &stack.frames[i]);
        width = own <= WIDEST_ALIGNED_NAME ? LARGER(width, own) : width;
        out->length = start;
    }
    for (const struct stack_frame *frame = stack.frames; frame < stack.frames + stack.count;
         frame++) {
        buffer_repeat(out, ' ', INDENT);
        size_t own = add_frame_name(out, frame);
        if (frame->source.file || (frame->symbol && frame->object)) {
            buffer_repeat(out, ' ', 2 + LARGER(width, own) - own);
            screen_ink(screen, out, INK_ASIDE);
            add_origin(out, frame);
            screen_ink(screen, out, INK_PLAIN);
        }
        buffer_add_char(out, '\n');
    }
    if (stack.cut || !stack.count)
        buffer_printf(out, "%*s<%s>\n", INDENT, "", stack.cut ? stack.cut : "no frames");
}

void stack_add_lines(struct buffer *out, const struct printer *printer, const struct site *site,
                     const struct record *record)
{
    size_t stacks = 0;
    for (size_t i = 0; i < site->value_count; i++)
        stacks += value_is_stack(&site->values[i]);
    for (const struct value *value = site->values;
         stacks && value < site->values + site->value_count; value++) {
        if (!value_is_stack(value))
            continue;
        if (stacks > 1) {
            buffer_add_text(out, "  ");
            screen_add(&printer->screen, out, INK_ASIDE, value->name);
            buffer_add_char(out, '\n');
        }
        struct reading reading = reading_of(value, record);
        add_frames(out, &printer->screen,
                   reading.status == STATUS_OK
                       ? printer_stack(printer, reading.low)
                       : (struct stack){.cut = status_text(reading.status)});
    }
}
