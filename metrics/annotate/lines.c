/* The source lines of a listing. */
#include "base/text.h"
#include "metrics/annotate/steps.h"
#include "profile/source_files.h"

#include <string.h>

enum {
    LONGEST_LINE = 240 /* bytes */
};

static TdListedFile *file_of(TdLister *lister, const char *path) {
    TdListedFile *file = g_hash_table_lookup(lister->files, path);
    if (!file) {
        file = td_core_allocate(lister->state, 1, sizeof *file);
        *file = (TdListedFile){path, .name = td_row_names_file(lister->state->names, path)};
        g_hash_table_insert(lister->files, (char *)path, file);
        g_ptr_array_add(lister->listing->files, file);
    }
    return file;
}

static void keep_evidence(const TdLister *lister, TdLocation location) {
    TdSourceFrame frame;
    td_binary_resolve(location.binary, location.offset, TD_DETAIL_LINES | TD_DETAIL_EVIDENCE,
                      &frame, 1);
    if (frame.evidence)
        td_source_files_add_evidence(lister->state->profile->source_files, frame.file,
                                     frame.evidence);
}

TdListedLine *td_lister_line(TdLister *lister, const TdCopy *copy, uint32_t instruction) {
    TdLocation location = td_body_location(copy->body, instruction);
    TdSourceFrame frame = {0};
    if (copy->has_lines)
        td_binary_resolve(location.binary, location.offset, TD_DETAIL_LINES, &frame, 1);
    if (!frame.file || !frame.line)
        return NULL;
    TdListedFile *file = file_of(lister, frame.file);
    uint64_t key = td_hash_mix((uintptr_t)file, frame.line);
    uint32_t number = td_index_get(&lister->line_numbers, key);
    if (number != TD_NONE)
        return lister->lines->pdata[number];

    TdListedLine *line = td_core_allocate(lister->state, 1, sizeof *line);
    *line = (TdListedLine){file, .number = frame.line};
    td_index_set(&lister->line_numbers, key, lister->lines->len);
    g_ptr_array_add(lister->lines, line);
    if (!lister->options->quick)
        keep_evidence(lister, location);
    return line;
}

static const char *keep_text(TdRowNames *names, const char *line) {
    line += td_byte_order_mark(line);
    line += strspn(line, " \t\f");
    size_t length = strnlen(line, LONGEST_LINE);
    g_autofree char *start = g_strdelimit(g_strndup(line, length), "\t", ' ');
    g_autofree char *text = g_strconcat(g_strchomp(start), line[length] ? "…" : "", NULL);
    return td_row_names_keep(names, text);
}

void td_read_lines(const TdReport *report, const GPtrArray *lines) {
    for (guint i = 0; report->sources && i < lines->len; i++) {
        TdListedLine *line = lines->pdata[i];
        const TdSourceText *text = td_source_text(report->sources, line->file->path);
        ((TdListedFile *)line->file)->state = text->state;
        if (line->number <= text->n_lines)
            line->text = keep_text(report->cores->state->names, text->lines[line->number - 1]);
    }
}
