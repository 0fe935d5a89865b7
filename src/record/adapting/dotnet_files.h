// Tells .NET's own files from an application's. They can be anywhere, its own folder included.
#pragma once

#include "record/planning/planned_module.h"

// CoreCLR itself: its library, or a single-file application.
bool dotnet_is_runtime(const struct planned_module *planned);

// `dotnet`, or an application's own executable, which only starts the runtime.
bool dotnet_is_launcher(const struct planned_module *planned);

// A native library that comes with .NET, or that .NET loads for itself.
bool dotnet_is_native_library(const char *name);

bool dotnet_is_framework_assembly(const char *path);
