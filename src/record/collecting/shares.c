#include "record/collecting/shares.h"

struct region {
    uint32_t path;
    uint64_t ns, given_ns;
    double samples, weight, expected_ns;
    bool has_untimed_calls;
};

struct claim {
    uint32_t region, path; // The region is an index.
    double samples, weight;
};

struct untimed_calls {
    uint32_t edge;
    uint64_t calls;
};

struct path_facts {
    uint32_t round, region; // In that round, one more than the index of the region that it is in.
    float timed_ns, timed_calls; // From while it was still timed.
};

// How often a function was sampled, and how often glimpsed, at the same ticks.
struct sightings {
    double samples, glimpses;
};

struct shares {
    const struct catalog *catalog;
    uint32_t round;
    VEC(struct path_facts) paths;
    VEC(struct region) regions;
    VEC(struct claim) claims;
    VEC(struct untimed_calls) untimed;
    VEC(uint32_t) trail;
    VEC(struct sightings) sightings;
    struct table sightings_by_function;
    struct sightings all;
    uint32_t switches_region; // One more than its index.
};

struct shares *shares_new(const struct catalog *catalog)
{
    struct shares *shares = memory_zeroed(1, sizeof *shares);
    shares->catalog = catalog;
    shares->round = 1;
    return shares;
}

void shares_free(struct shares *shares)
{
    vec_free(&shares->paths);
    vec_free(&shares->regions);
    vec_free(&shares->claims);
    vec_free(&shares->untimed);
    vec_free(&shares->trail);
    vec_free(&shares->sightings);
    table_free(&shares->sightings_by_function);
    free(shares);
}

static struct path_facts *facts_of(struct shares *shares, uint32_t path)
{
    vec_extend_to(&shares->paths, (size_t)path + 1);
    struct path_facts *facts = &shares->paths.items[path];
    if (facts->round != shares->round) {
        facts->round = shares->round;
        facts->region = 0;
    }
    return facts;
}

static uint32_t region_index(struct shares *shares, uint32_t path)
{
    uint32_t *place =
        path == SHARES_NO_PATH ? &shares->switches_region : &facts_of(shares, path)->region;
    if (!*place) {
        vec_push(&shares->regions, (struct region){.path = path});
        *place = (uint32_t)shares->regions.count;
    }
    return *place - 1;
}

void shares_add_region(struct shares *shares, uint32_t region, uint64_t ns, uint64_t timed_calls)
{
    uint32_t index = region_index(shares, region);
    shares->regions.items[index].ns += ns;
    if (timed_calls && region != SHARES_NO_PATH) {
        facts_of(shares, region)->timed_ns += (float)ns;
        facts_of(shares, region)->timed_calls += (float)timed_calls;
    }
}

void shares_add_samples(struct shares *shares, uint32_t region, uint32_t path, uint64_t samples)
{
    uint32_t index = region_index(shares, region);
    shares->regions.items[index].samples += (double)samples;
    shares->regions.items[index].has_untimed_calls |= path != region;
    vec_push(&shares->claims, (struct claim){index, path, (double)samples, 0});
}

void shares_add_untimed_calls(struct shares *shares, uint32_t edge, uint64_t calls)
{
    vec_push(&shares->untimed, (struct untimed_calls){edge, calls});
}

static struct sightings *sightings_of(struct shares *shares, uint32_t function)
{
    uint32_t *place = table_slot(&shares->sightings_by_function, function);
    if (!*place) {
        vec_push(&shares->sightings, (struct sightings){});
        *place = (uint32_t)shares->sightings.count;
    }
    return &shares->sightings.items[*place - 1];
}

static uint32_t function_of(const struct shares *shares, uint32_t path)
{
    return path ? shares->catalog->written.items[path].function : 0;
}

void shares_add_glimpses(struct shares *shares, uint32_t path, uint32_t function, uint64_t count)
{
    sightings_of(shares, function_of(shares, path))->samples += (double)count;
    shares->all.samples += (double)count;
    if (!function)
        return;
    sightings_of(shares, function)->glimpses += (double)count;
    shares->all.glimpses += (double)count;
}

// Samples favour small functions, for the hooks' time that they include. Glimpses slight them,
// since the processor does a function's first work while the hook has yet to finish. The truth is
// between.
static double worth_of_sample(struct shares *shares, uint32_t path)
{
    const double trust_in_glimpses = 0.75, prior_samples = 3;
    if (!shares->all.glimpses)
        return 1;
    const struct sightings *seen = sightings_of(shares, function_of(shares, path));
    double glimpses = seen->glimpses * shares->all.samples / shares->all.glimpses;
    return 1 - trust_in_glimpses +
           trust_in_glimpses * (glimpses + prior_samples) / (seen->samples + prior_samples);
}

// The region of the nearest caller that has one; null when none has.
static struct region *region_above(struct shares *shares, uint32_t edge)
{
    enum { NONE = UINT32_MAX };
    const struct catalog_path *paths = shares->catalog->written.items;
    uint32_t path = paths[edge].parent;
    for (; path && !facts_of(shares, path)->region; path = paths[path].parent)
        vec_push(&shares->trail, path);
    uint32_t region = facts_of(shares, path)->region;
    while (shares->trail.count)
        facts_of(shares, shares->trail.items[--shares->trail.count])->region =
            region ? region : NONE;
    return region && region != NONE ? &shares->regions.items[region - 1] : nullptr;
}

// Where no tick landed, calls are expected to have taken what they did while they were timed.
static void expect_unsampled(struct shares *shares, const struct untimed_calls *untimed)
{
    struct region *region = region_above(shares, untimed->edge);
    if (!region)
        return;
    region->has_untimed_calls = true;
    uint32_t path = shares->catalog->written.items[untimed->edge].target;
    const struct path_facts *facts = facts_of(shares, path);
    if (region->samples || !facts->timed_calls)
        return;
    double expected = (double)untimed->calls * facts->timed_ns / facts->timed_calls;
    region->expected_ns += expected;
    region->weight += expected;
    vec_push(&shares->claims,
             (struct claim){(uint32_t)(region - shares->regions.items), path, 0, expected});
}

static void weigh_samples(struct shares *shares, struct claim *claim)
{
    struct region *region = &shares->regions.items[claim->region];
    claim->weight = claim->samples * worth_of_sample(shares, claim->path);
    region->weight += claim->weight;
}

void shares_give_out(struct shares *shares, uint32_t fallback, share_receiver *receive,
                     void *context)
{
    vec_each (untimed, &shares->untimed)
        expect_unsampled(shares, untimed);
    vec_each (claim, &shares->claims)
        if (claim->samples)
            weigh_samples(shares, claim);
    vec_each (claim, &shares->claims) {
        struct region *region = &shares->regions.items[claim->region];
        double whole = region->samples || region->weight > (double)region->ns ? region->weight
                                                                              : (double)region->ns;
        uint64_t ns = whole > 0 ? (uint64_t)((double)region->ns * claim->weight / whole) : 0;
        ns = min_u64(ns, region->ns - region->given_ns);
        region->given_ns += ns;
        receive(context, claim->path, ns, region->has_untimed_calls);
    }
    vec_each (region, &shares->regions)
        if (region->ns > region->given_ns)
            receive(context, region->path == SHARES_NO_PATH ? fallback : region->path,
                    region->ns - region->given_ns, region->has_untimed_calls);
    shares->regions.count = shares->claims.count = shares->untimed.count = 0;
    shares->switches_region = 0;
    shares->round++;
}
