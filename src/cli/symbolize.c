#include "cli/command.h"
#include "cli/options.h"
#include "cli/symbolize_answers.h"
#include "os/file.h"

#include <ctype.h>

enum { READ_BYTES = 1 << 20, LONGEST_LINE = 8192 };

struct session {
    struct answerer answerer;
    struct questions questions;
    size_t notes_shown;
    bool had_bad_input;
};

static bool is_blank(char character)
{
    return isspace((unsigned char)character);
}

// Takes "1a2b", "0x1a2b" and, as reports print it, "MODULE+0x1a2b".
static bool parse_address(const char *text, const char *end, uint64_t *address)
{
    for (const char *at = text; at < end; at++)
        if (*at == '+' && end - at > 3 && at[1] == '0' && at[2] == 'x')
            text = at + 1;
    if (end - text > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
        text += 2;
    for (*address = 0; text < end; text++) {
        if (!isxdigit((unsigned char)*text) || *address >> 60)
            return false;
        *address = *address << 4 | (uint64_t)((*text & 15) + (*text > '9' ? 9 : 0));
    }
    return true;
}

static void add_question(struct session *session, const char *text, const char *end)
{
    if (end - text >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    while (text < end && is_blank(*text))
        text++;
    while (text < end && is_blank(end[-1]))
        end--;
    if (text == end)
        return;
    struct question question = {};
    question.is_valid = parse_address(text, end, &question.address);
    if (!question.is_valid) {
        print_message("'%.*s' is not a hexadecimal address", (int)min_u64(end - text, 80), text);
        session->had_bad_input = true;
    }
    vec_push(&session->questions, question);
}

static bool answer(struct session *session, struct error *err)
{
    answerer_write(&session->answerer, &session->questions, stdout);
    session->questions.count = 0;
    struct module_symbols *module = session->answerer.module;
    for (const char *note; (note = module_symbols_note(module, session->notes_shown));) {
        print_message("%s", note);
        session->notes_shown++;
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set_errno(err, "cannot write the answers");
}

// Takes whatever has arrived as one batch: a file at full speed, and a conversation line by line.
static bool answer_input(struct session *session, struct error *err)
{
    char *input = memory_resize(nullptr, READ_BYTES + LONGEST_LINE, 1);
    size_t kept = 0, added = 1;
    bool going = true;
    while (going && added && (going = os_read_input(input + kept, READ_BYTES, &added, err))) {
        const char *line = input, *end = input + kept + added;
        for (const char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1)
            add_question(session, line, stop);
        if (!added)
            add_question(session, line, end);
        kept = (size_t)(end - line);
        memmove(input, line, kept);
        going = answer(session, err) &&
                (kept <= LONGEST_LINE ||
                 error_set(err, "a line is longer than %d bytes: give one address a line",
                           LONGEST_LINE));
    }
    free(input);
    return going;
}

static bool symbolize(struct session *session, struct symbol_search_options search_options,
                      char **words, struct error *err)
{
    struct symbol_search *search = symbol_search_new(search_options, err);
    if (!search)
        return false;
    struct module_symbols *module = module_symbols_open(search, words[0], (struct span){});
    session->answerer.module = module;
    session->answerer.path = words[0];
    bool done = module_symbols_has_own_file(module, err);
    for (char **word = words + 1; done && *word; word++)
        add_question(session, *word, *word + strlen(*word));
    done = done && (words[1] ? answer(session, err) : answer_input(session, err));
    answerer_free(&session->answerer);
    vec_free(&session->questions);
    module_symbols_close(module);
    symbol_search_free(search);
    return done;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"lines", no_argument, nullptr, 'l'},
                                            {"json", no_argument, nullptr, 'j'},
                                            {"symbols", required_argument, nullptr, 's'},
                                            {}};
    struct session session = {};
    VEC(const char *) folders = {};
    struct error err;
    int option, status = 2;
    while ((option = next_option(argc, argv, ":", options, nullptr, &err)) != -1 && option != '?') {
        session.answerer.with_lines |= option == 'l';
        session.answerer.as_json |= option == 'j';
        if (option == 's')
            vec_push(&folders, optarg);
    }
    struct symbol_search_options search = {folders.items, folders.count, .use_servers = true};
    if (option == -1 && optind == argc)
        error_set(&err, "name the program or library: weft symbolize BINARY");
    else if (option == -1)
        status = !symbolize(&session, search, argv + optind, &err);
    if (status)
        print_message("%s", err.message);
    vec_free(&folders);
    return status ? status : session.had_bad_input;
}

const struct command symbolize_command = {
    .name = "symbolize",
    .summary = "Turn addresses into names, files and lines",
    .help =
        "Usage: weft symbolize [--lines] [--json] [--symbols DIR] BINARY [ADDRESS...]\n\n"
        "Reads hexadecimal addresses, one a line, and answers each as soon as it arrives.\n"
        "BINARY is an ELF, PE or PDB file. Addresses are as linked, as addr2line takes them.\n\n"
        "  --lines          Add files, lines and inlined calls, innermost first\n"
        "  --json           One JSON object a line\n"
        "  --symbols DIR    Also look for symbol files in this folder; may be repeated\n\n"
        "Symbol servers are taken from DEBUGINFOD_URLS and _NT_SYMBOL_PATH.\n\n"
        "Examples:\n"
        "  weft symbolize ./app 0x11a0\n"
        "  weft symbolize --lines --json ./app < addresses.txt\n",
    .run = run,
};
