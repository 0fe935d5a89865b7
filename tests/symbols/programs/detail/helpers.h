// Needs no other header, so that the sample can be built for any target.
extern volatile int sink;

static inline __attribute__((always_inline)) int mix(int a, int b)
{
    sink = a;
    return a * 31 + (b ^ sink);
}

namespace shapes
{
template <typename T> struct Stack {
    T items[8];
    int size;

    __attribute__((always_inline)) void push(T item)
    {
        items[size++ & 7] = item + mix(size, 3);
    }

    // Both units have a copy, and the linker discards one.
    __attribute__((noinline)) T sum() const
    {
        T total = 0;
        for (int i = 0; i < size; i++)
            total += mix(items[i & 7], i);
        return total;
    }
};
} // namespace shapes

int measure(int value);
int measure(const shapes::Stack<int> &stack);
