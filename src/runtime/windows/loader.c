// Announces modules to the recorder. The loader's notification is the moment for that: by then it
// has relocated them, and has run none of their code.
#include "runtime/modules.h"
#include "runtime/windows/windows.h"

struct link {
    const struct link *next, *previous;
};

// An entry of the loader's list, from its link on.
struct loader_entry {
    struct link link, other_link;
    uintptr_t address, entry_point;
    uint32_t bytes;
};

struct loader_data {
    uint32_t unused[2];
    uintptr_t also_unused[3];
    struct link modules;
};

// The loader's own lock keeps writers apart. A place is free while its size is zero.
static struct known_module {
    uintptr_t address, bytes;
} known[LIVE_MAX_WINDOWS_MODULES];
static uint32_t known_count;

static struct known_module *find_known(uintptr_t address)
{
    for (struct known_module *module = known; module < known + live_load(&known_count); module++)
        if (address - module->address < module->bytes)
            return module;
    return nullptr;
}

static bool add_known(uintptr_t address, uintptr_t bytes)
{
    uint32_t place = 0;
    while (place < known_count && known[place].bytes)
        place++;
    if (place == LIVE_MAX_WINDOWS_MODULES)
        return false;
    known[place].address = address;
    live_store(&known[place].bytes, bytes);
    if (place == known_count)
        live_store(&known_count, place + 1);
    return true;
}

static void patch(struct thread *thread, enum live_request_kind kind, const uint64_t *addresses,
                  uint32_t count)
{
    thread->live->request.address = (uintptr_t)addresses;
    thread->live->request.file_offset = count;
    modules_patch(thread, kind);
}

void loader_start(struct thread *thread)
{
    add_known((uintptr_t)windows_boot.ntdll, 1);
    patch(thread, LIVE_REQUEST_STARTED, &windows_boot.ntdll, 1);
}

static bool is_image(uintptr_t address)
{
    enum { BASIC_INFORMATION, IMAGE = 0x1000000 };
    struct {
        uintptr_t unused[4];
        uint32_t state, protection, type;
    } facts = {};
    nt_call(LIVE_NtQueryVirtualMemory, NT_THIS_PROCESS, address, BASIC_INFORMATION, &facts,
            sizeof facts);
    return facts.type == IMAGE;
}

// When the loader maps its first library it has made its heap, and can take a subscription.
void loader_after_map(const struct watched_call *call)
{
    static bool has_subscribed;
    uintptr_t cookie;
    if (has_subscribed || !nt_peb()[PEB_HEAP] || !is_image(*(const uintptr_t *)call->arguments[2]))
        return;
    has_subscribed = true;
    system_register_unwind_tables();
    nt_call(LIVE_LdrRegisterDllNotification, 0, stub_modules_loaded, 0, &cookie);
}

void loader_announce(struct thread *thread)
{
    static uint64_t news[LIVE_MAX_WINDOWS_MODULES];
    uint32_t count = 0;
    const struct link *head = &((const struct loader_data *)nt_peb()[PEB_LOADER])->modules;
    for (const struct link *link = head->next; link != head; link = link->next) {
        const struct loader_entry *entry = (const struct loader_entry *)link;
        if (entry->bytes && !find_known(entry->address) && add_known(entry->address, entry->bytes))
            news[count++] = entry->address;
    }
    if (count)
        patch(thread, LIVE_REQUEST_CODE_MAPPED, news, count);
}

void loader_before_unmap(struct thread *thread, uintptr_t address)
{
    struct known_module *module = find_known(address);
    if (!module)
        return;
    if (modules_include(module->address)) {
        modules_forget(thread, module->address, module->address + module->bytes + LIVE_PAGE_BYTES);
    } else {
        thread->live->request.address = module->address;
        modules_patch(thread, LIVE_REQUEST_CODE_GONE);
    }
    live_store(&module->bytes, 0);
}
