// Draws a weighted tree as a flame graph in one SVG file. It is a whole picture without its script,
// which adds zooming, searching and the choice of measure.
#pragma once

#include "export/sink.h"

enum { FLAME_MAX_MEASURES = 4 };

struct flame_node {
    uint32_t parent;
    uint64_t widths[FLAME_MAX_MEASURES]; // Its own: flame_write adds those of its descendants.
};

struct flame_look {
    const char *label;     // Drawn in the frame.
    struct buffer tooltip; // The full name, " — ", and the details. Starts empty.
    uint32_t colour;       // 0xRRGGBB
};

struct flame_key {
    uint32_t colour;
    const char *meaning;
};

struct flame_graph {
    const char *title, *subtitle;
    const char *measures[FLAME_MAX_MEASURES]; // The first is the one shown; unused ones are null.
    const char *width_meaning;                // Of the first.
    struct flame_key keys[4];
    VEC(struct flame_node) nodes; // The root first, and parents before their children.
    // Called only for the nodes that are drawn, once their widths are complete.
    void (*describe)(void *context, uint32_t node, struct flame_look *look);
    void *context;
};

void flame_write(struct flame_graph *graph, struct sink *sink);

// The colour `share` (0 to 1) of the way from one to the other.
uint32_t flame_blend(uint32_t from, uint32_t to, double share);
