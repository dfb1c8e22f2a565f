/* What `import` and `demo` share: loads each log that a FileWalker finds, and reports on all of
 * them in one table with notes.
 *
 * Call import_run_new(), pass `walker` to walk_path() or walk_memory() any number of times, and
 * call import_run_finish(). One bad file does not stop the rest; its error goes to the result's
 * problems. */
#pragma once

#include "commands/handler.h"
#include "commands/import_preview.h"
#include "import/io/file_walker.h"

typedef struct {
    /* The caller may set these between walks. */
    FileWalker walker;
    bool reads_participants; /* the next file is a table of participants, and not a log */
    bool quiet;              /* leave out the notes on what was guessed in each file */
    /* The caller may read this. */
    GPtrArray *paths; /* of char *: the files that were read without an error */

    CommandContext *context;
    ImportOptions options;
    bool dry_run;
    PreviewTables previews; /* only in a dry run */
    Table *table;           /* a row for each file */
    StringTable *notes;     /* the notes of all files, each once */
    GPtrArray *note_files;  /* for each note, a GPtrArray of the names of the files that have it */
    GPtrArray *skipped;     /* the names of files in folders and archives that are no logs */
    GPtrArray *roots;       /* see ImportOptions */
    Loader *loader;         /* NULL until there is a log to import */
    GArray *uncommitted;    /* of LoadedFile: those that are reported at the next commit */
    StringTable *failures;  /* the reasons for which files failed, without their names */
    GArray *failure_counts; /* of size_t, for each of those */
    GError *fatal;          /* an error that ends the whole import */
} ImportRun;

/* Fills in the `roots` and `loaded` of its copy of `options`. A dry run needs no workspace. */
ImportRun *import_run_new(CommandContext *context, ImportOptions options, bool dry_run);
void import_run_free(ImportRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportRun, import_run_free)

/* Adds the notes to the result. Fails if the import was cancelled or could not go on. */
bool import_run_finish(ImportRun *run, GError **error);
