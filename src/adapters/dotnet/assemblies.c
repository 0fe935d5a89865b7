#include "adapters/dotnet/assemblies.h"

#include "adapters/adapter.h"
#include "adapters/dotnet/names.h"

#include <stdlib.h>

enum { METHODS_PER_PAGE = 1 << 12, PAGES = (CLR_ROW_MASK + 1) / METHODS_PER_PAGE };

// A method's word has these, and its hook's address above them.
enum { HOOK_IS_KNOWN = 1, INLINING_IS_KNOWN = 2, KEEPS_CALLS = 4, FLAG_BITS = 3 };

// Never freed, since other threads search without a lock. Few programs unload many.
struct assembly {
    clr_id module;   // 0 once it is unloaded.
    uint32_t number; // The recorder's; 0 when it is not profiled.
    struct clr_object *metadata;
    uintptr_t **pages;
    struct assembly *next;
};

static struct assembly *buckets[1 << 10];

static struct assembly **bucket_of(clr_id module)
{
    return &buckets[live_scatter((uint32_t)(module >> 3), __builtin_ctz(COUNT_OF(buckets)))];
}

static struct assembly *search(struct assembly *assembly, clr_id module)
{
    while (assembly && assembly->module != module)
        assembly = assembly->next;
    return assembly;
}

static struct clr_object *metadata_of(struct assembly *assembly)
{
    static const struct clr_guid import2 = {
        0xfce5efa0, 0x8bba, 0x4f8e, {0xa0, 0x36, 0x8f, 0x20, 0x22, 0xb0, 0x84, 0x66}};
    struct clr_object *metadata = live_load(&assembly->metadata), *rival = nullptr;
    if (metadata ||
        CLR_CALL(clr_info, GetModuleMetaData, assembly->module, 0, &import2, &metadata) != CLR_OK)
        return metadata;
    if (live_replace(&assembly->metadata, &rival, metadata))
        return metadata;
    CLR_CALL(metadata, Release);
    return rival;
}

// Opening metadata slows the runtime's own use of it, so that waits until an assembly is wanted.
static void introduce(struct assembly *assembly)
{
    struct live_message message = {.kind = LIVE_MESSAGE_ASSEMBLY};
    clr_char path[sizeof message.text] = {};
    uint32_t length;
    clr_id owner = 0;
    CLR_CALL(clr_info, GetModuleInfo, assembly->module, nullptr, COUNT_OF(path), &length, path,
             &owner);
    if (!*path && owner) // It came from memory.
        CLR_CALL(clr_info, GetAssemblyInfo, owner, COUNT_OF(path), &length, path, nullptr, nullptr);
    text_add_utf16(&TEXT_IN(message.text), path, COUNT_OF(path));
    adapter_send(&message);
    if (!message.assembly || !metadata_of(assembly))
        return;
    CLR_CALL(assembly->metadata, GetScopeProps, nullptr, 0, nullptr, message.version);
    adapter_send(&message);
    assembly->pages = calloc(PAGES, sizeof *assembly->pages);
    assembly->number = assembly->pages ? message.assembly : 0;
}

bool method_of(clr_id function, struct method *method)
{
    clr_id class, module;
    if (CLR_CALL(clr_info, GetFunctionInfo, function, &class, &module, &method->token) < 0 ||
        !(method->token & CLR_ROW_MASK))
        return false;
    struct assembly **bucket = bucket_of(module), *first = live_load(bucket);
    method->assembly = search(first, module);
    struct assembly *fresh = method->assembly ? nullptr : malloc(sizeof *fresh);
    if (!fresh)
        return method->assembly;
    *fresh = (struct assembly){module, .next = first};
    introduce(fresh);
    // Two threads may both add it. They get the same answers, so either copy will do.
    while (!live_replace(bucket, &fresh->next, fresh))
        ;
    method->assembly = fresh;
    return true;
}

void assembly_forget(clr_id module)
{
    for (struct assembly *assembly; (assembly = search(live_load(bucket_of(module)), module));) {
        assembly->module = 0;
        for (size_t i = 0; assembly->pages && i < PAGES; i++)
            free(assembly->pages[i]);
        free(assembly->pages);
        if (assembly->metadata)
            CLR_CALL(assembly->metadata, Release);
    }
}

struct clr_object *method_metadata(struct method method)
{
    return metadata_of(method.assembly);
}

bool method_is_wanted(struct method method)
{
    return method.assembly->number;
}

static uintptr_t *word_of(struct method method)
{
    uint32_t row = method.token & CLR_ROW_MASK;
    uintptr_t **place = &method.assembly->pages[row / METHODS_PER_PAGE], *page = live_load(place);
    if (!page) {
        uintptr_t *fresh = calloc(METHODS_PER_PAGE, sizeof *fresh);
        if (live_replace(place, &page, fresh))
            page = fresh;
        else
            free(fresh);
    }
    return page ? &page[row % METHODS_PER_PAGE] : nullptr;
}

// Every instance of a generic method has the same token, and so the same hook.
static uintptr_t learn(struct method method, enum live_message_kind kind, uintptr_t is_known)
{
    uintptr_t *word = method_is_wanted(method) ? word_of(method) : nullptr;
    if (!word || (live_load(word) & is_known))
        return word ? live_load(word) : 0;
    struct live_message message = {kind, method.assembly->number, .token = method.token};
    message.is_marked =
        names_add_method(&TEXT_IN(message.text), method.assembly->metadata, method.token);
    adapter_send(&message);
    uintptr_t facts =
        is_known | message.enter_hook << FLAG_BITS | (message.keeps_calls ? KEEPS_CALLS : 0);
    uintptr_t old = live_load(word);
    while (!(old & is_known) && !live_replace(word, &old, old | facts))
        ;
    return live_load(word);
}

uintptr_t method_hook(struct method method)
{
    return learn(method, LIVE_MESSAGE_METHOD, HOOK_IS_KNOWN) >> FLAG_BITS;
}

bool method_may_be_inlined(struct method method)
{
    return !(learn(method, LIVE_MESSAGE_INLINEE, INLINING_IS_KNOWN) & KEEPS_CALLS);
}
