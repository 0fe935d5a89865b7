#include "export/flame/graph.h"

#include "base/text.h"

static const uint8_t flame_script[] = {
#embed "script.js"
};

enum { WIDTH = 1200, MARGIN = 12, TOP = 82, ROW = 18, BOTTOM = 14, LABEL_INSET = 3 };
static const double CHARACTER_WIDTH = 6.7; // Of an 11px monospace font, or a little more.
static const double NARROWEST = 0.2;       // Narrower frames are hidden until the user zooms in.

// A browser stays quick with this many. Past it the narrowest go, but none over MUST_SHOW_SHARE.
enum { FRAME_BUDGET = 12000 };
static const double MUST_SHOW_SHARE = 1e-3;

struct frame {
    uint32_t node, parent, depth;
    uint32_t first_child, next_sibling; // 0 for none.
    uint64_t width;
    double x, pixels;
};

struct frames {
    struct frame *items; // The root first.
    size_t count, capacity;
};

uint32_t flame_blend(uint32_t from, uint32_t to, double share)
{
    uint32_t colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double channel = (from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share;
        colour |= (uint32_t)channel << shift;
    }
    return colour;
}

static void sum_widths(struct flame_graph *graph)
{
    struct flame_node *nodes = graph->nodes.items;
    for (size_t n = graph->nodes.count; --n;)
        for (size_t m = 0; m < FLAME_MAX_MEASURES; m++)
            nodes[nodes[n].parent].widths[m] += nodes[n].widths[m];
}

// By whichever measure gives it most. Never more than its parent's.
static double share_of(const struct flame_graph *graph, size_t node)
{
    double share = 0;
    for (size_t m = 0; m < FLAME_MAX_MEASURES; m++) {
        double whole = (double)graph->nodes.items[0].widths[m];
        double width = (double)graph->nodes.items[node].widths[m];
        if (width > share * whole && whole > 0)
            share = width / whole;
    }
    return share;
}

static double least_share_kept(const struct flame_graph *graph)
{
    if (graph->nodes.count <= FRAME_BUDGET)
        return 0;
    size_t counts[32] = {}; // Of the nodes that each halving of the least share lets in.
    for (size_t n = 0; n < graph->nodes.count; n++) {
        double share = share_of(graph, n), least = MUST_SHOW_SHARE;
        size_t halvings = 0;
        for (; share < least && halvings + 1 < COUNT_OF(counts); halvings++)
            least /= 2;
        counts[halvings]++;
    }
    double least = MUST_SHOW_SHARE;
    for (size_t i = 1, kept = counts[0] + counts[1]; kept <= FRAME_BUDGET; kept += counts[++i])
        least /= 2;
    return least;
}

static int by_width_then_node(const void *left, const void *right)
{
    const struct frame *a = left, *b = right;
    if (a->width != b->width)
        return a->width > b->width ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

// Widest first, which leaves parents before their children and puts siblings in drawing order.
static struct frames choose_frames(const struct flame_graph *graph)
{
    struct frames frames = {};
    double least = least_share_kept(graph);
    for (uint32_t n = 0; n < graph->nodes.count; n++)
        if (n == 0 || share_of(graph, n) >= least)
            vec_push(&frames, {.node = n, .width = graph->nodes.items[n].widths[0]});
    vec_sort(&frames, by_width_then_node);
    uint32_t *frame_of = memory_zeroed(graph->nodes.count, sizeof *frame_of);
    for (uint32_t f = 0; f < frames.count; f++)
        frame_of[frames.items[f].node] = f;
    for (uint32_t f = (uint32_t)frames.count; --f;) {
        struct frame *frame = &frames.items[f];
        frame->parent = frame_of[graph->nodes.items[frame->node].parent];
        frame->next_sibling = frames.items[frame->parent].first_child;
        frames.items[frame->parent].first_child = f;
    }
    free(frame_of);
    return frames;
}

// Gives the number of rows in view.
static uint32_t lay_out(struct frames *frames)
{
    struct frame *items = frames->items;
    items[0].x = MARGIN;
    items[0].pixels = WIDTH - 2 * MARGIN;
    double scale = items[0].pixels / (double)max_u64(items[0].width, 1);
    uint32_t rows = 1;
    vec_each (frame, frames) {
        double x = frame->x;
        for (uint32_t child = frame->first_child; child; child = items[child].next_sibling) {
            items[child].depth = frame->depth + 1;
            items[child].x = x;
            x += items[child].pixels = (double)items[child].width * scale;
        }
        if (frame->pixels >= NARROWEST && frame->depth >= rows)
            rows = frame->depth + 1;
    }
    return rows;
}

// Cut to `columns` with an ellipsis. A character outside ASCII may be twice as wide.
static void write_text(struct buffer *out, const char *text, size_t columns)
{
    struct buffer printable = {};
    text_append_printable(&printable, text);
    const char *next = text_of(&printable);
    for (size_t used = 0; *next;) {
        const char *start = next;
        uint32_t character = text_next(&next);
        used += character < 0x1100 ? 1 : 2;
        if (used + (*next != 0) > columns) {
            text_append(out, "…");
            break;
        }
        if (character == '<' || character == '>' || character == '&')
            text_append(out, character == '<' ? "&lt;" : character == '>' ? "&gt;" : "&amp;");
        else if (character == 0xfffe || character == 0xffff) // XML has no way to write these.
            text_append(out, "\xef\xbf\xbd");
        else
            buffer_bytes(out, start, (size_t)(next - start));
    }
    vec_free(&printable);
}

static void write_frame(const struct flame_graph *graph, const struct frame *frame,
                        struct flame_look *look, struct buffer *out)
{
    look->tooltip.count = 0;
    graph->describe(graph->context, frame->node, look);
    buffer_printf(out, "<g data-depth=\"%u\" data-widths=\"", (unsigned)frame->depth);
    for (size_t m = 0; m < FLAME_MAX_MEASURES && graph->measures[m]; m++) {
        text_append(out, m ? " " : "");
        text_append_decimal(out, graph->nodes.items[frame->node].widths[m]);
    }
    text_append(out, frame->pixels < NARROWEST ? "\" display=\"none\"><title>" : "\"><title>");
    write_text(out, text_of(&look->tooltip), SIZE_MAX);
    unsigned y = TOP + frame->depth * ROW;
    double gap = frame->pixels > 2 ? 0.7 : 0;
    buffer_printf(out,
                  "</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\" "
                  "fill=\"#%06x\"/><desc>",
                  frame->x, y, frame->pixels - gap, ROW - 1, (unsigned)look->colour);
    write_text(out, look->label, SIZE_MAX);
    buffer_printf(out, "</desc><text x=\"%.2f\" y=\"%u\">", frame->x + LABEL_INSET, y + 12);
    double columns = (frame->pixels - 2 * LABEL_INSET) / CHARACTER_WIDTH;
    if (columns >= 3)
        write_text(out, look->label, (size_t)columns);
    text_append(out, "</text></g>\n");
}

// In preorder, from which the script rebuilds the tree.
static void write_frames(const struct flame_graph *graph, const struct frames *frames,
                         struct sink *sink)
{
    struct flame_look look = {};
    const struct frame *items = frames->items;
    uint32_t f = 0;
    do {
        write_frame(graph, &items[f], &look, &sink->out);
        sink_drain(sink);
        if (items[f].first_child) {
            f = items[f].first_child;
            continue;
        }
        while (f && !items[f].next_sibling)
            f = items[f].parent;
        f = items[f].next_sibling;
    } while (f);
    vec_free(&look.tooltip);
}

static void write_keys(const struct flame_graph *graph, struct buffer *out)
{
    double x = MARGIN;
    text_append(out, "<g id=\"keys\">");
    for (size_t i = 0; i < COUNT_OF(graph->keys) && graph->keys[i].meaning; i++) {
        const struct flame_key *key = &graph->keys[i];
        buffer_printf(out,
                      "<rect x=\"%.0f\" y=\"60\" width=\"11\" height=\"11\" rx=\"2\" "
                      "fill=\"#%06x\"/><text x=\"%.0f\" y=\"70\">%s</text>",
                      x, (unsigned)key->colour, x + 16, key->meaning);
        x += 34 + (double)strlen(key->meaning) * CHARACTER_WIDTH;
    }
    buffer_printf(out,
                  "</g>\n<text id=\"width\" x=\"%d\" y=\"70\" text-anchor=\"end\">"
                  "Width is %s</text>\n",
                  WIDTH - MARGIN, graph->width_meaning);
}

static const char style[] =
    "<style>\n"
    "text{font:12px system-ui,'DejaVu Sans',sans-serif;fill:#57606a}\n"
    "#title{font-size:16px;font-weight:bold;fill:#1f2328}\n"
    "#frames text{font:11px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;"
    "fill:#1f2328;pointer-events:none}\n"
    "#frames g{cursor:pointer}\n"
    "#frames g:hover rect{stroke:#1f2328}\n"
    ".above rect{fill-opacity:.35}\n"
    ".matched rect{fill:#e07bf0}\n"
    "label{display:flex;align-items:center;gap:4px}\n"
    "input{margin:0}\n"
    "</style>\n";

static void write_head(const struct flame_graph *graph, unsigned height, struct buffer *out)
{
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                  "viewBox=\"0 0 %d %u\">\n%s"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                  "<text id=\"title\" x=\"%d\" y=\"26\">",
                  WIDTH, height, WIDTH, height, style, MARGIN);
    write_text(out, graph->title, 110);
    buffer_printf(out, "</text>\n<text id=\"subtitle\" x=\"%d\" y=\"47\">", MARGIN);
    write_text(out, graph->subtitle, SIZE_MAX);
    text_append(out, "</text>\n");
    write_keys(graph, out);
    buffer_printf(out,
                  "<g id=\"frames\" data-margin=\"%d\" data-top=\"%d\" data-row=\"%d\" "
                  "data-character=\"%g\" data-narrowest=\"%g\" data-measures=\"",
                  MARGIN, TOP, ROW, CHARACTER_WIDTH, NARROWEST);
    for (size_t m = 0; m < FLAME_MAX_MEASURES && graph->measures[m]; m++)
        buffer_printf(out, "%s%s", m ? "," : "", graph->measures[m]);
    text_append(out, "\">\n");
}

void flame_write(struct flame_graph *graph, struct sink *sink)
{
    sum_widths(graph);
    struct frames frames = choose_frames(graph);
    write_head(graph, TOP + lay_out(&frames) * ROW + BOTTOM, &sink->out);
    write_frames(graph, &frames, sink);
    text_append(&sink->out, "</g>\n<script><![CDATA[\n");
    buffer_bytes(&sink->out, flame_script, sizeof flame_script);
    text_append(&sink->out, "]]></script>\n</svg>\n");
    vec_free(&frames);
}
