// The native half of mixed.cs.
__attribute__((noipa)) static int visit_one(int (*visit)(int), int index)
{
    return 2 * visit(index);
}

int for_each(int count, int (*visit)(int))
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += visit_one(visit, i);
    return sum;
}
