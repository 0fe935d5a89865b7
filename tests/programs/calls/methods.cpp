// expect: main { shapes::total { shapes::Square::area:2 shapes::Strip::area } }
// output: 21
#include "tiny.h"

namespace shapes
{
struct Shape {
    virtual int area() const = 0;
};

struct Square : Shape {
    int side = 3;
    int area() const override;
};

struct Named {
    virtual void rename()
    {
    }
};

// Its second base is reached through a thunk.
struct Strip : Named, Shape {
    int length = 3;
    int area() const override;
};

NOINLINE int Square::area() const
{
    TOUCH();
    return side * side;
}

NOINLINE int Strip::area() const
{
    TOUCH();
    return length;
}

NOINLINE int total(Shape *volatile *all)
{
    int sum = 0;
    while (*all)
        sum += (*all++)->area();
    return sum;
}
} // namespace shapes

int main()
{
    shapes::Square square;
    shapes::Strip strip;
    shapes::Shape *volatile all[] = {&square, &strip, &square, nullptr};
    printf("%d\n", shapes::total(all));
}
