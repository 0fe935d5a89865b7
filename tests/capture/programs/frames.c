// Two hundred frames. One calls `hiccup`, and goes on until it is by far the slowest.
// Prints the least and the most time that it can have taken.
#include "clock.h"

#include <weft.h>

LEAF(draw)

NOINLINE int64_t hiccup(int milliseconds)
{
    return spin_ms(milliseconds);
}

int main(void)
{
    int64_t longest_ns = 0, least_ns = 0, most_ns = 0, start_ns = now_ns();
    weft_frame("main loop");
    for (int frame = 0; frame < 200; frame++) {
        for (int i = 0; i <= frame; i++)
            draw();
        if (frame == 198)
            least_ns = hiccup(100 + 2 * longest_ns / 1000000);
        int64_t next_start_ns = now_ns();
        weft_frame("main loop");
        int64_t took_ns = now_ns() - start_ns;
        if (frame == 198)
            most_ns = took_ns;
        if (took_ns > longest_ns)
            longest_ns = took_ns;
        start_ns = next_start_ns;
    }
    printf("%ld %ld\n", least_ns, most_ns);
}
