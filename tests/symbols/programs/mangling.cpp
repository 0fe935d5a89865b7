// As many kinds of name as will fit. It needs no header, so that it can be built for Windows.
namespace outer
{
namespace
{
int hidden(wchar_t, char16_t, char32_t, long double, unsigned long long, bool, ...)
{
    return 0;
}
} // namespace

enum class Colour : short { red };
union Either;

struct Base {
    virtual ~Base()
    {
    }
    virtual int turn(int) const volatile
    {
        return 0;
    }
    int field;
};

struct Second {
    virtual void spin() &
    {
    }
};

struct Both : Base, Second {
    Both()
    {
    }
    void spin() & override
    {
    }
    void moved() &&
    {
    }
    operator int *() const
    {
        return nullptr;
    }
    Both &operator+=(const Both &)
    {
        return *this;
    }
    bool operator<(Both &&)
    {
        return true;
    }
    int operator()(decltype(nullptr))
    {
        return 0;
    }
    int operator[](Colour)
    {
        return 0;
    }
    static int count;
};
int Both::count;

template <typename T, int N, typename... Rest> struct Box {
    template <typename U> static T get(U (&)[3][4], Rest...)
    {
        return T();
    }
};

template <int Base::*Field, int (*Function)(int)> void pointers()
{
}
template <template <typename, int, typename...> class Holder> void nested(Holder<char, 1> *)
{
}

int __stdcall standard(Either *, const char *const *, int (Base::*)(int) const volatile)
{
    return 0;
}

int plain(int value)
{
    static int calls = hidden(0, 0, 0, 0, 0, 0);
    struct Local {
        static int inner(void (*)(Local *, Local *))
        {
            return 1;
        }
    };
    return [&](auto more) { return value + more + calls + Local::inner(nullptr); }(1.5f);
}

void use()
{
    Both both;
    int grid[3][4];
    both += both;
    static_cast<Both &&>(both).moved();
    both(nullptr), both[Colour::red], (void)(both < Both()), (void)(int *)both;
    Box<Box<long, 0> *, -17>::get(grid);
    Box<unsigned char, 1000, float, const Base *>::get(grid, 1, &both);
    pointers<&Base::field, plain>();
    nested<Box>(nullptr);
}
} // namespace outer
