#include "record/programs.h"

#include "base/file.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_NESTED = 6,
    MOST_FILES = 64,
    LONGEST_SCRIPT = 1 << 14,
};

/* Lists of words, each between spaces. */
static const char launchers[] =
    " aprun chrt command env exec flock ionice jsrun likwid-pin mpiexec mpirun nice nohup numactl "
    "orterun prterun setarch setsid srun stdbuf sudo taskset time timeout hwloc-bind ";
static const char shells[] = " sh bash dash ksh zsh ";
/* What scripts do around the work. */
static const char chores[] = " : cd cp date echo exit export ln mkdir mv printf rm set shift sleep "
                             "touch true ulimit umask unset wait ";

typedef struct {
    GPtrArray *paths;
    int depth;
    int files_read;
} Search;

static bool follow_command(Search *search, char *const *words);

/* Debian calls one mpirun.openmpi. */
static bool is_one_of(const char *list, const char *path) {
    const char *name = td_base_name(path);
    g_autofree char *word = g_strdup_printf(
        " %.*s ", (int)(g_str_has_prefix(name, "mpi") ? strcspn(name, ".") : strlen(name)), name);
    return strstr(list, word) != NULL;
}

static bool is_assignment(const char *word) {
    size_t length = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return length > 0 && word[length] == '=';
}

/* Anything beyond a list of simple commands fails to parse, or to name a program. */
static bool follow_script(Search *search, const char *script) {
    if (strstr(script, "$(") || strchr(script, '`'))
        return false;
    g_autoptr(GString) text = g_string_new(script);
    g_string_replace(text, "\\\n", " ", 0);
    g_string_replace(text, ">&", ">", 0);
    g_auto(GStrv) commands = g_strsplit_set(text->str, "\n;&|", -1);
    for (char **command = commands; *command; command++) {
        g_auto(GStrv) words = NULL;
        if (!*g_strstrip(*command) || **command == '#')
            continue;
        if (!g_shell_parse_argv(*command, NULL, &words, NULL))
            return false;
        char **word = words;
        while (*word && is_assignment(*word))
            word++;
        if (*word && !is_one_of(chores, *word) && !follow_command(search, word))
            return false;
    }
    return true;
}

/* The file's start, which is all of it if `whole` is set. */
static char *read_start(const char *path, bool *whole) {
    int fd = td_open_regular(path, NULL);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    char *text = g_malloc0(LONGEST_SCRIPT + 1);
    *whole = file && fread(text, 1, LONGEST_SCRIPT, file) < LONGEST_SCRIPT;
    if (file)
        fclose(file);
    return text;
}

static bool follow_shell(Search *search, char *const *arguments) {
    bool is_inline = false;
    for (; *arguments && **arguments == '-'; arguments++)
        is_inline |= (*arguments)[1] != '-' && strchr(*arguments, 'c');
    if (!*arguments)
        return false;
    if (is_inline)
        return follow_script(search, *arguments);
    bool whole = false;
    g_autofree char *script = read_start(*arguments, &whole);
    return whole && follow_script(search, script);
}

/* Options and their values are seldom programs. `:` parts the programs of one MPI job. */
static bool follow_launcher(Search *search, char *const *arguments) {
    bool found = false;
    for (bool seeking = true; *arguments; arguments++) {
        g_autofree char *path = seeking ? g_find_program_in_path(*arguments) : NULL;
        if (path && !follow_command(search, arguments))
            return false;
        found |= path != NULL;
        seeking = (seeking && !path) || g_str_equal(*arguments, ":");
    }
    return found;
}

static bool follow_file(Search *search, const char *path) {
    bool whole = false;
    g_autofree char *start = read_start(path, &whole);
    if (!g_str_has_prefix(start, "#!")) {
        g_ptr_array_add(search->paths, g_strdup(path));
        return true;
    }
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *line =
        g_strdup_printf("%.*s %s", (int)strcspn(start + 2, "\n"), start + 2, quoted);
    g_auto(GStrv) words = NULL;
    return g_shell_parse_argv(line, NULL, &words, NULL) && follow_command(search, words);
}

static bool follow_command(Search *search, char *const *words) {
    if (search->depth == MOST_NESTED || search->files_read++ >= MOST_FILES)
        return false;
    search->depth++;
    g_autofree char *path = g_find_program_in_path(words[0]);
    bool known = is_one_of(launchers, words[0]) ? follow_launcher(search, words + 1)
                 : is_one_of(shells, words[0])  ? follow_shell(search, words + 1)
                                                : path && follow_file(search, path);
    search->depth--;
    return known;
}

bool td_find_programs(char *const *command, GPtrArray *paths) {
    return follow_command(&(Search){.paths = paths}, command);
}
