// calls: through_shell:2
// output: from the shell
// output: from the shell
#include "children.h"

NOINLINE void through_shell(void)
{
    puts("from the shell");
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        through_shell();
        return 0;
    }
    char line[4096];
    snprintf(line, sizeof line, "'%s' again | cat", argv[0]);
    CHECK(system(line) == 0);
    FILE *output = popen(line, "r");
    fputs(fgets(line, sizeof line, output), stdout);
    return pclose(output);
}
