// A C++20 coroutine has no stack of its own: it runs under whoever resumes it.
// expect: main { next:3 { leaf:3 } }
// fibers: other:0
// output: 2 3 5
#include "tiny.h"

#include <coroutine>

struct Generator {
    struct promise_type {
        int value;
        Generator get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        std::suspend_always yield_value(int prime)
        {
            value = prime;
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<promise_type> handle;
};

LEAF(leaf)

static Generator primes()
{
    for (int prime = 2;; prime = 2 * prime - 1) {
        leaf();
        co_yield prime;
    }
}

NOINLINE int next(Generator &source)
{
    source.handle.resume();
    return source.handle.promise().value;
}

int main()
{
    Generator source = primes();
    for (int i = 0; i < 3; i++)
        printf("%d%c", next(source), i < 2 ? ' ' : '\n');
    source.handle.destroy();
}
