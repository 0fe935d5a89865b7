#include "record/planning/module_names.h"

#include "base/sort.h"
#include "base/table.h"

// The best name so far for one function.
struct choice {
    const struct code_symbol *symbol;
    uint64_t rank;
    uint32_t stored; // Where the strings have it already, or zero.
};

uint32_t export_hash(const char *name)
{
    return (uint32_t)hash_bytes(span_of_text(name));
}

static uint32_t store(struct module_names *names, const char *name, const char *suffix)
{
    uint32_t offset = (uint32_t)names->strings.count;
    buffer_bytes(&names->strings, name, strlen(name));
    buffer_text(&names->strings, suffix);
    return offset;
}

static struct module_name_pair store_pair(struct module_names *names, const struct name_pair *pair)
{
    uint32_t name = store(names, pair->name, "");
    return (struct module_name_pair){name, store(names, pair->other, "")};
}

// Lower is better: of several aliases, people know `read` and not `__libc_read`.
static uint64_t rank_of(const struct code_symbol *symbol, enum code_symbol_kind kind)
{
    uint64_t underscores = min_u64(strspn(symbol->name, "_"), 3);
    return (uint64_t)kind << 40 | (uint64_t)!symbol->is_exported << 36 | underscores << 34 |
           (uint64_t)symbol->is_local << 33 | (uint64_t)symbol->is_weak << 32 |
           (uint32_t)strlen(symbol->name);
}

static void offer(struct choice *choice, struct choice other)
{
    if (!other.symbol->is_ordinal && (!choice->symbol || other.rank < choice->rank))
        *choice = other;
}

static void add_export(struct module_names *names, struct choice *choices, uint32_t function,
                       struct choice choice)
{
    vec_push(&names->exports,
             (struct module_export){export_hash(choice.symbol->name), choice.stored, function});
    offer(&choices[function], choice);
}

// A resolver takes the address of each function that it can choose.
static void export_variants(struct module_names *names, const struct made_plan *made,
                            struct choice *choices, uint32_t resolver,
                            const struct code_symbol *symbol)
{
    struct choice choice = {symbol, rank_of(symbol, SYMBOL_FUNCTION),
                            store(names, symbol->name, "")};
    for (size_t i = vec_count_up_to_u32(&made->references, resolver);
         i && made->references.items[i - 1].function == resolver; i--) {
        uint32_t variant = plan_function_at(&made->plan, made->references.items[i - 1].address);
        if (variant != NO_INDEX)
            add_export(names, choices, variant, choice);
    }
}

void module_names_init(struct module_names *names, const struct made_plan *made,
                       const struct code_symbols *symbols)
{
    *names = (struct module_names){};
    store(names, "", "");
    struct choice *choices = memory_zeroed(made->functions.count, sizeof *choices);
    vec_each (symbol, &symbols->defined) {
        uint32_t function = plan_function_at(&made->plan, symbol->address);
        if (function == NO_INDEX)
            continue;
        struct choice choice = {symbol, rank_of(symbol, symbol->kind), 0};
        if (symbol->is_exported && symbol->kind == SYMBOL_RESOLVER) {
            export_variants(names, made, choices, function, symbol);
        } else if (symbol->is_exported) {
            choice.stored = store(names, symbol->name, "");
            add_export(names, choices, function, choice);
        }
        offer(&choices[function], choice);
    }
    for (const struct choice *choice = choices; choice < choices + made->functions.count;
         choice++) {
        uint32_t name = choice->stored;
        if (!name && choice->symbol)
            name = store(names, choice->symbol->name,
                         choice->symbol->kind == SYMBOL_RESOLVER ? ".resolver" : "");
        vec_push(&names->functions, name);
    }
    free(choices);
    vec_sort_by_leading_u32(&names->exports);
    vec_each (import, &symbols->imported)
        vec_push(&names->imports, store_pair(names, import));
    vec_each (forwarder, &symbols->forwarded)
        vec_push(&names->forwarders, store_pair(names, forwarder));
}

void module_names_deinit(struct module_names *names)
{
    vec_free(&names->functions);
    vec_free(&names->exports);
    vec_free(&names->imports);
    vec_free(&names->forwarders);
    vec_free(&names->strings);
}
