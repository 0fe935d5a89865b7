// Waits, the objects that they are on, and who ended them.
#pragma once

#include "runtime/state.h"

enum wait_outcome { WAIT_WOKEN, WAIT_TIMED_OUT, WAIT_ABANDONED, WAIT_DID_NOT_BLOCK };

// The object at an address in memory, which from now on is told apart from its successors.
struct live_object wait_object(enum live_wait_kind kind, uint64_t address);

// The lock at this address was destroyed or initialised.
void wait_renew_object(uint64_t address);

// Waiters and wakers meet at a key. One in shared memory is the same for every process.
static inline uint64_t wait_key(uint64_t address, bool is_shared)
{
    return is_shared ? address : address ^ (uint64_t)process.address_space << 47;
}

// False when the stack is waiting already: what a home-made lock does inside is part of its wait.
bool wait_begin(struct thread *thread, struct wait wait);
void wait_end(struct thread *thread, enum wait_outcome outcome);
void wait_wake(struct thread *thread, uint64_t key);
uint64_t wait_last_wake(uint64_t key); // In cycles; 0 when none is known.

// Control left a system call by some other way than its return.
void wait_abandon_syscall(struct thread *thread);

static inline void wait_set_charge_mode(struct thread *thread)
{
    thread->charge_mode = thread->stack->wait.object.kind ? CHARGE_WAIT : CHARGE_REGION;
}
