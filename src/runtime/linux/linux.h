// What the Linux parts of the runtime offer each other, and the stubs.
#pragma once

#include "runtime/linux/kernel.h"
#include "runtime/state.h"

// system.c
uint64_t thread_cpu_ns(void);
int64_t thread_voluntary_switches(void);

// process.c
void runtime_start(uint64_t sp);
bool process_patch(struct thread *thread, enum live_request_kind kind);
void process_adopt_child(uint64_t sp);
void process_before_clone(struct thread *thread, const struct registers *registers, uint64_t sp);
void process_after_clone(struct thread *thread, int64_t result);
bool process_before_exec(struct thread *thread, const struct registers *registers);
void process_exit_thread(struct thread *thread);
void process_exit(struct thread *thread);

// signals.c
struct ucontext;
struct siginfo;
void signals_start(void);
int64_t signals_set_action(const struct thread *thread, const struct registers *registers);
uint64_t signals_relay(int signal, struct siginfo *info, struct ucontext *context);
void signals_return(struct thread *thread, struct ucontext *context);

// blocking.c
void blocking_begin(struct thread *thread, enum live_wait_kind kind, const struct registers *);
void blocking_begin_futex(struct thread *thread, const struct registers *registers);
void blocking_end(struct thread *thread, int64_t result);

// stubs.S
extern const uint8_t runtime_code_start[], runtime_code_end[];
extern const uint8_t stub_relay[], stub_relay_epilogue[], stub_relay_jump[];
extern const uint8_t stub_near_epilogue[], stub_near_return[];
extern const uint8_t stub_far_epilogue[], stub_far_return[];
