#include "profile/store/source_tables.h"

#include "profile/source_files.h"

static const TdMember FILE_MEMBERS[] = {
    TD_MEMBER("file", TEXT, TdSourceFile, path, NULL),
    TD_MEMBER("md5", TEXT, TdSourceFile, md5, NULL),
    TD_MEMBER("built", STEP, TdSourceFile, built, NULL),
};
static const TdSchema FILES = {"source files", sizeof(TdSourceFile), TD_MEMBERS(FILE_MEMBERS)};

typedef struct {
    const char *path;
    TdLineColumn position;
} Position;

static const TdMember POSITION_MEMBERS[] = {
    TD_MEMBER("file", TEXT, Position, path, NULL),
    TD_MEMBER("line", STEP, Position, position.line, NULL),
    TD_MEMBER("column", NUMBER, Position, position.column, NULL),
};
static const TdSchema POSITIONS = {"source positions", sizeof(Position),
                                   TD_MEMBERS(POSITION_MEMBERS)};

void td_source_tables_save(GTree *files, TdTexts *texts, GString *section) {
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(TdSourceFile));
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(Position));
    for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node)) {
        const TdSourceFile *file = g_tree_node_value(node);
        g_array_append_vals(listed, file, 1);
        for (guint i = 0; i < file->positions->len; i++) {
            Position position = {file->path, g_array_index(file->positions, TdLineColumn, i)};
            g_array_append_val(positions, position);
        }
    }
    if (listed->len == 0)
        return;
    td_records_save(&FILES, listed->data, listed->len, texts, section);
    td_records_save(&POSITIONS, positions->data, positions->len, texts, section);
}

void td_source_tables_load(GTree *files, const TdTexts *texts, TdFields *section) {
    g_autoptr(GArray) listed = td_records_load(&FILES, texts, section);
    for (guint i = 0; i < listed->len; i++) {
        const TdSourceFile *file = &g_array_index(listed, TdSourceFile, i);
        if (!td_fields_expect(section, file->path != NULL, "a name is missing"))
            return;
        td_source_files_add(files, file->path, file->md5, file->built);
    }
    g_autoptr(GArray) positions = td_records_load(&POSITIONS, texts, section);
    for (guint i = 0; i < positions->len; i++) {
        const Position *row = &g_array_index(positions, Position, i);
        if (!td_fields_expect(section, row->path != NULL, "a name is missing"))
            return;
        td_source_file_add_position(td_source_files_add(files, row->path, NULL, 0), row->position);
    }
}
