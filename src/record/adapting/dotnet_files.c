#include "record/adapting/dotnet_files.h"

#include "base/glob.h"
#include "symbols/query.h"

static void set_found(void *found, uint32_t)
{
    *(bool *)found = true;
}

bool dotnet_is_runtime(const struct planned_module *planned)
{
    bool is_found = false;
    planned_module_find_export(planned, "MetaDataGetDispenser", set_found, &is_found);
    return is_found;
}

static bool contains(struct span bytes, struct span part)
{
    const uint8_t *end = bytes.data + bytes.size;
    for (const uint8_t *at = bytes.data; (at = memchr(at, *part.data, (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= part.size && memcmp(at, part.data, part.size) == 0)
            return true;
    return false;
}

bool dotnet_is_launcher(const struct planned_module *planned)
{
    enum { MOST_CODE = 256 << 10 };
    if (dotnet_is_runtime(planned))
        return true;
    struct span start = span_slice(planned->bytes, 0, min_u64(planned->bytes.size, 2 * MOST_CODE));
    return planned->code_segment_count && planned->code_segments[0].size < MOST_CODE &&
           contains(start, span_of_text("hostfxr_main_startupinfo"));
}

static bool matches_any(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (glob_match(patterns[i], text))
            return true;
    return false;
}

bool dotnet_is_native_library(const char *name)
{
    static const char *const patterns[] = {
        "coreclr*", "clrjit.*",           "clrgc*",     "hostfxr.*", "hostpolicy.*", "mscor*",
        "System.*", "msquic.*",           "icu*",       "stdc++.*",  "gcc_s.*",      "ssl.*",
        "crypto.*", "Microsoft.Dia*.dll", "lttng-ust*",
    };
    name += strncmp(name, "lib", 3) == 0 ? 3 : 0;
    return matches_any(name, patterns, COUNT_OF(patterns));
}

bool dotnet_is_framework_assembly(const char *path)
{
    // A self-contained application has the framework in its own folder.
    static const char *const patterns[] = {
        "System",
        "System.*",
        "mscorlib.dll",
        "netstandard.dll",
        "WindowsBase.dll",
        "Microsoft.CSharp.dll",
        "Microsoft.VisualBasic*",
        "Microsoft.Win32.*",
        "Microsoft.AspNetCore.*",
        "Microsoft.Extensions.*",
        "PresentationCore.dll",
        "PresentationFramework*",
    };
    return glob_match("*shared?Microsoft.*.App?*", path) ||
           matches_any(path_last_part(path), patterns, COUNT_OF(patterns));
}
