// expect: main producer { send:100 } consumer { take:101 }
// flags: -lboost_fiber -lboost_context
// output: 4950
// only: gcc-O0 gcc-O2 clang-O2
#include "tiny.h"

#include <boost/fiber/buffered_channel.hpp>
#include <boost/fiber/fiber.hpp>

using Channel = boost::fibers::buffered_channel<int>;

NOINLINE void send(Channel *channel, int value)
{
    channel->push(value);
}

NOINLINE bool take(Channel *channel, int &value)
{
    return channel->pop(value) == boost::fibers::channel_op_status::success;
}

NOINLINE void producer(Channel *channel)
{
    for (int i = 0; i < 100; i++)
        send(channel, i);
    channel->close();
}

NOINLINE void consumer(Channel *channel)
{
    int sum = 0;
    for (int value; take(channel, value);)
        sum += value;
    printf("%d\n", sum);
}

int main()
{
    Channel channel(4);
    boost::fibers::fiber first(producer, &channel), second(consumer, &channel);
    first.join();
    second.join();
}
