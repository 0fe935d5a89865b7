// What Weft.cs calls.
#include "adapters/adapter.h"
#include "adapters/dotnet/objects.h"
#include "adapters/text.h"

ADAPTER_EXPORT void weft_dotnet_mark(enum weft_mark mark, const clr_char *name);

// `handle` is a GCHandle. The caller keeps the collector from running meanwhile.
ADAPTER_EXPORT void weft_dotnet_name(const clr_id *handle, const clr_char *name);

void weft_dotnet_mark(enum weft_mark mark, const clr_char *name)
{
    char label[LIVE_LABEL_BYTES];
    if (mark <= WEFT_MARK_FRAME)
        weft_mark_(mark, nullptr, text_add_utf16(&TEXT_IN(label), name, sizeof label));
}

void weft_dotnet_name(const clr_id *handle, const clr_char *name)
{
    if (!clr_info)
        return;
    char label[LIVE_LABEL_BYTES];
    struct live_managed_wait named = {.object = objects_keep(*handle)};
    adapter_mark(LIVE_MARK_MANAGED_NAME, &named,
                 text_add_utf16(&TEXT_IN(label), name, sizeof label));
}
