// Usage: kinds KIND. See blocker.h.
#include "blocker.h"

#include <atomic>
#include <condition_variable>
#include <future>
#include <latch>
#include <omp.h>
#include <shared_mutex>

namespace app
{
std::mutex the_mutex;
std::shared_mutex the_rwlock;
std::condition_variable the_condition;
std::atomic<int> the_word;
std::latch the_latch(1);
std::promise<void> the_promise;
omp_lock_t the_omp_lock;
} // namespace app

using namespace app;

// clang-format off
static const struct kind kinds[] = {
    {"mutex", [] { the_mutex.lock(); }, [] { the_mutex.lock(); }, [] { the_mutex.unlock(); }},
    {"reader", [] { the_rwlock.lock(); }, [] { the_rwlock.lock_shared(); },
     [] { the_rwlock.unlock(); }},
    {"condition", nothing, [] { std::unique_lock held(the_mutex); the_condition.wait(held); },
     [] { the_condition.notify_one(); }},
    {"atomic", nothing, [] { the_word.wait(0); }, [] { the_word = 1; the_word.notify_one(); }},
    {"latch", nothing, [] { the_latch.wait(); }, [] { the_latch.count_down(); }},
    {"future", nothing, [] { the_promise.get_future().wait(); }, [] { the_promise.set_value(); }},
    {"openmp", [] { omp_init_lock(&the_omp_lock); omp_set_lock(&the_omp_lock); },
     [] { omp_set_lock(&the_omp_lock); }, [] { omp_unset_lock(&the_omp_lock); }},
};
// clang-format on

int main(int argc, char **argv)
{
    run_kind(kinds, argv[1]);
}
