// Identities for the objects that are waited on, which last while the collector moves them. An
// address from an event may be stale already, so no object is ever read.
#pragma once

#include "adapters/dotnet/clr.h"
#include "live/bank.h"

// `handle` is the runtime's own handle of a contended lock, which never moves; 0 for none.
struct live_object objects_identify(clr_id address, uintptr_t handle);

// Like objects_identify, and the identity is kept for as long as the object lives.
struct live_object objects_keep(clr_id address);

// The handle may have been another lock's.
void objects_forget_lock(uintptr_t handle);

// The collector's reports, in this order. A background collection resumes before it has finished.
void objects_begin_collection(int generations, const int32_t *is_collected);
void objects_move(uint32_t count, const clr_id *from, const clr_id *to, const size_t *lengths);
void objects_end_collection(void);
void objects_resume(void);
