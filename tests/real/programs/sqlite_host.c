// Usage: sqlite_host SCRIPT SCALE. Runs the script SCALE times, each on a new database in memory.
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static int add_row(void *context, int count, char **values, char **names)
{
    unsigned *checksum = context;
    for (int i = 0; i < count; i++)
        for (const char *letter = values[i]; letter && *letter; letter++)
            *checksum = *checksum * 31 + *letter;
    return 0;
}

int main(int argc, char **argv)
{
    static char script[1 << 16];
    if (fread(script, 1, sizeof script - 1, fopen(argv[1], "r")) == 0)
        return 1;
    unsigned checksum = 0;
    for (int round = atoi(argv[2]); round > 0; round--) {
        sqlite3 *database;
        sqlite3_open(":memory:", &database);
        if (sqlite3_exec(database, script, add_row, &checksum, NULL) != SQLITE_OK) {
            fprintf(stderr, "%s\n", sqlite3_errmsg(database));
            return 1;
        }
        sqlite3_close(database);
    }
    printf("%u\n", checksum);
}
