// The things that are waited on: their kinds, names and numbers in the recording.
#pragma once

#include "record/collecting/state.h"

struct objects {
    struct table by_key, names; // A name is a label, plus one.
    VEC(bool) is_described;     // By number.
};

void objects_deinit(struct objects *objects);

// The waiter's stack tells what kind of thing a bare futex is.
uint32_t objects_number(struct objects *objects, struct collector *collector,
                        struct tracked_process *process, struct live_object object,
                        uint32_t waiter_path);

void objects_give_name(struct objects *objects, struct collector *collector,
                       const struct tracked_process *process, struct live_object object,
                       uint32_t live_label);

// Names an object after the file that its descriptor is open on, while a thread is blocked on it.
void objects_name_descriptor(struct objects *objects, struct collector *collector,
                             const struct tracked_process *process, struct live_object object,
                             uint32_t number);
