#include "profile/source_files.h"

#include <string.h>

static void free_file(void *data) {
    TdSourceFile *file = data;
    g_free(file->path);
    g_free(file->md5);
    g_array_unref(file->positions);
    g_free(file);
}

static int by_path(const void *a, const void *b, void *data G_GNUC_UNUSED) {
    return strcmp(a, b);
}

GTree *td_source_files_new(void) {
    return g_tree_new_full(by_path, NULL, NULL, free_file);
}

TdSourceFile *td_source_files_add(GTree *files, const char *path, const char *md5, int64_t built) {
    TdSourceFile *file = g_tree_lookup(files, path);
    if (!file) {
        file = g_new(TdSourceFile, 1);
        *file = (TdSourceFile){.path = g_strdup(path),
                               .positions = g_array_new(FALSE, FALSE, sizeof(TdLineColumn))};
        g_tree_insert(files, file->path, file);
    }
    if (!file->md5)
        file->md5 = g_strdup(md5);
    else if (md5 && !g_str_equal(md5, file->md5))
        file->md5[0] = '\0';
    if (built && (!file->built || built < file->built))
        file->built = built;
    return file;
}

static uint64_t rank_of(TdLineColumn position) {
    return (uint64_t)position.line << 32 | position.column;
}

void td_source_file_add_position(TdSourceFile *file, TdLineColumn position) {
    guint low = 0;
    for (guint high = file->positions->len; low < high;) {
        guint middle = low + (high - low) / 2;
        uint64_t rank = rank_of(g_array_index(file->positions, TdLineColumn, middle));
        if (rank == rank_of(position))
            return;
        if (rank < rank_of(position))
            low = middle + 1;
        else
            high = middle;
    }
    g_array_insert_val(file->positions, low, position);
}

void td_source_files_add_evidence(GTree *files, const char *path,
                                  const TdSourceEvidence *evidence) {
    char md5[2 * TD_MD5_SIZE + 1];
    for (size_t i = 0; evidence->md5 && i < TD_MD5_SIZE; i++)
        g_snprintf(md5 + 2 * i, 3, "%02x", evidence->md5[i]);
    TdSourceFile *file =
        td_source_files_add(files, path, evidence->md5 ? md5 : NULL, evidence->built);
    for (size_t i = 0; i < evidence->n_positions; i++)
        td_source_file_add_position(file, evidence->positions[i]);
}

void td_source_files_merge(GTree *into, GTree *from) {
    for (GTreeNode *node = g_tree_node_first(from); node; node = g_tree_node_next(node)) {
        const TdSourceFile *other = g_tree_node_value(node);
        TdSourceFile *file = td_source_files_add(into, other->path, other->md5, other->built);
        for (guint i = 0; i < other->positions->len; i++)
            td_source_file_add_position(file, g_array_index(other->positions, TdLineColumn, i));
    }
}
