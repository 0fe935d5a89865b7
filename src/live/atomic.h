// Atomic access to plain fields. Shared structures keep plain types, so that their layout is the
// same for every compiler and word size.
#pragma once

#define live_load(field) __atomic_load_n(field, __ATOMIC_ACQUIRE)
#define live_store(field, value) __atomic_store_n(field, value, __ATOMIC_RELEASE)
#define live_add(field, amount) __atomic_fetch_add(field, amount, __ATOMIC_SEQ_CST)
#define live_or(field, bits) __atomic_fetch_or(field, bits, __ATOMIC_SEQ_CST)
#define live_and(field, bits) __atomic_fetch_and(field, bits, __ATOMIC_SEQ_CST)
#define live_exchange(field, value) __atomic_exchange_n(field, value, __ATOMIC_SEQ_CST)

// On failure, `expected` points to the value that was found.
#define live_replace(field, expected, value)                                                       \
    __atomic_compare_exchange_n(field, expected, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE)
