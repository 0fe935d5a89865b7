#include "analysis/tree_growth.h"

#include "base/units.h"

// A bottom-up tree can have as many rows as all paths together have frames.
enum { MAX_ROWS = 5000000, MAX_STEPS = 400000000 };

struct candidate {
    double weight;
    uint32_t branch;
};

struct growth {
    struct report *report;
    const struct column *sort_column;
    struct branches branches;
    VEC(struct candidate) heap; // Used only with a limit; otherwise branches are opened in order.
    size_t next_in_order, kept, steps;
};

double weight_of(uint64_t ns, uint64_t wait_ns, const struct cost *whole)
{
    double running = (double)(ns - wait_ns) / (double)max_u64(cost_total_run_ns(whole), 1);
    double elapsed = (double)ns / (double)max_u64(whole->total_ns, 1);
    return running > elapsed ? running : elapsed;
}

static bool goes_before(struct candidate a, struct candidate b)
{
    return a.weight > b.weight || (a.weight == b.weight && a.branch < b.branch);
}

static void heap_push(struct growth *growth, struct candidate candidate)
{
    vec_push(&growth->heap, candidate);
    struct candidate *heap = growth->heap.items;
    size_t at = growth->heap.count - 1;
    for (; at && goes_before(candidate, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = candidate;
}

static uint32_t heap_pop(struct growth *growth)
{
    struct candidate *heap = growth->heap.items;
    uint32_t best = heap[0].branch;
    size_t count = --growth->heap.count, at = 0;
    struct candidate last = heap[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && goes_before(heap[child + 1], heap[child]);
        if (!goes_before(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return best;
}

// Gives 0 when none is left.
static uint32_t next_branch(struct growth *growth)
{
    if (growth->report->options.limit)
        return growth->heap.count && growth->kept < growth->report->options.limit ? heap_pop(growth)
                                                                                  : 0;
    return ++growth->next_in_order < growth->branches.count ? (uint32_t)growth->next_in_order : 0;
}

static int highest_rank_first(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    if (a->rank_ns != b->rank_ns)
        return descending(a->rank_ns, b->rank_ns);
    return first_order(descending(a->row.cost.total_ns, b->row.cost.total_ns),
                       descending(a->row.cost.calls, b->row.cost.calls),
                       descending(b->row.function, a->row.function));
}

static void open_branch(struct growth *growth, uint32_t index, branch_opener *open, void *context)
{
    struct branches *branches = &growth->branches;
    size_t first = branches->count;
    growth->steps += open(context, branches->items[index], branches);
    for (size_t i = first; i < branches->count; i++) {
        struct branch *child = &branches->items[i];
        child->row.depth = index ? branches->items[index].row.depth + 1 : 0;
        if (growth->sort_column)
            child->rank_ns = column_number(growth->sort_column, &child->row);
    }
    size_t count = branches->count - first;
    if (count > 1)
        qsort(branches->items + first, count, sizeof *branches->items, highest_rank_first);
    const struct view_options *options = &growth->report->options;
    if (options->steer)
        options->steer(options->steering, &branches->items[index], branches->items + first, count);
    for (size_t i = first; i < branches->count && growth->report->options.limit; i++)
        heap_push(growth, (struct candidate){branches->items[i].weight, (uint32_t)i});
    branches->items[index].first_child = (uint32_t)first;
    branches->items[index].child_count = branches->items[index].row.children = (uint32_t)count;
}

// Numbers the kept branches in preorder. A child always comes after its parent in the array, so
// two passes do, with no stack.
static void emit_rows(struct growth *growth)
{
    struct branch *branches = growth->branches.items;
    uint32_t *sizes = memory_zeroed(growth->branches.count, sizeof *sizes);
    for (size_t i = growth->branches.count; i-- > 0;) {
        sizes[i] = branches[i].is_kept;
        for (uint32_t n = 0; n < branches[i].child_count; n++)
            sizes[i] += sizes[branches[i].first_child + n];
    }
    struct tree_row *rows = memory_zeroed(growth->kept, sizeof *rows);
    for (size_t i = 0; i < growth->branches.count; i++) {
        struct tree_row *row = &branches[i].row;
        uint32_t id = row->id + 1;
        for (uint32_t n = 0; n < branches[i].child_count; n++) {
            uint32_t child = branches[i].first_child + n;
            row->has_more |= !branches[child].is_kept;
            branches[child].row.parent = row->id;
            branches[child].row.id = id;
            id += sizes[child];
        }
        if (branches[i].is_kept)
            rows[row->id - 1] = *row;
    }
    free(sizes);
    growth->report->rows = (struct row_list){rows, growth->kept};
    growth->report->rows_left_out = growth->branches.count - 1 - growth->kept;
}

void grow_tree(struct report *report, struct branch trunk, branch_opener *open, void *context)
{
    struct growth growth = {.report = report, .sort_column = report_sort_column(report)};
    size_t max_rows = max_u64(MAX_ROWS, query_call_tree(report->query)->nodes.count);
    vec_push(&growth.branches, trunk);
    open_branch(&growth, 0, open, context);
    for (uint32_t index; (index = next_branch(&growth));) {
        if (growth.branches.items[index].weight < report->options.min_share)
            continue;
        if (growth.kept == max_rows || growth.steps > MAX_STEPS) {
            report_note(report,
                        "The tree was cut off at %s rows, %u frames deep. Narrow it with "
                        "--function or --min-share to see further.",
                        format_count(growth.kept).text, growth.branches.items[index].row.depth);
            break;
        }
        growth.branches.items[index].is_kept = true;
        growth.kept++;
        open_branch(&growth, index, open, context);
    }
    emit_rows(&growth);
    vec_free(&growth.branches);
    vec_free(&growth.heap);
}
