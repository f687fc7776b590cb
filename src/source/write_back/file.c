/*
 * A delimited file is copied with the changes, and the copy is renamed over it like any output.
 *
 * - The file's bytes are hashed before the table is read, and again before the copy and before the rename.
 * - From the second of those on, the file is locked against other write-backs. One that waited for the lock
 *   finds that the name leads to another file, and locks that.
 */
#include "base/hash.h"
#include "io/folder.h"
#include "io/path.h"
#include "source/write_back/text.h"
#include "source/write_back/write_back.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 256 << 10 };

struct file_write_back {
    struct write_back base;
    XXH128_hash_t digest;
    struct output *output;
    int lock;
};

static bool fail_to_read(const char *path, struct error *error)
{
    return fail_system(error, "cannot read %s", quoted(text_of(path)).text);
}

static bool take_digest(const char *path, XXH128_hash_t *digest, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_to_read(path, error);
    char *piece = memory_resize(NULL, PIECE, error);
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset_withSeed(&state, hash_seed());
    ssize_t got = -1;
    while (piece && (got = TEMP_FAILURE_RETRY(read(file, piece, PIECE))) > 0)
        XXH3_128bits_update(&state, piece, (size_t)got);
    *digest = XXH3_128bits_digest(&state);
    if (piece && got)
        fail_to_read(path, error);
    memory_free(piece);
    close(file);
    return !got;
}

static bool watch(struct write_back *base, struct error *error)
{
    struct file_write_back *self = (struct file_write_back *)base;
    const char *path = base->source->name;
    self->lock = -1;
    bool stated;
    enum format_name format = format_for_input(base->source->options, SIDE_TABLE, path, &stated);
    struct stat status;
    if (path_descriptor(path, STDIN_FILENO) >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return write_back_refuse("standard input, a pipe or a device", error);
    if (format != FORMAT_CSV && format != FORMAT_TSV) {
        return write_back_refuse(format == FORMAT_XLSX    ? "a workbook"
                                 : format == FORMAT_FIXED ? "a fixed-width file"
                                 : format == FORMAT_LINES ? "a file of lines"
                                                          : "JSON",
                                 error);
    }
    return take_digest(path, &self->digest, error);
}

static bool open_file(struct write_back *base, struct outputs *outputs, struct error *error)
{
    struct file_write_back *self = (struct file_write_back *)base;
    const struct reader *reader = (const struct reader *)base->table;
    struct output_request request = {base->source->name, "--write-back", reader ? &reader->encoding : NULL,
                                     .is_table = true};
    return (self->output = outputs_open(outputs, &request, error)) != NULL;
}

static bool take_lock(struct file_write_back *self, struct error *error)
{
    const char *path = self->base.source->name;
    self->lock = folder_lock_file(AT_FDCWD, path, 0, LOCK_EX);
    return self->lock >= 0 ||
           fail_system(error, "cannot lock %s to write it back", quoted(text_of(path)).text);
}

static bool check_unchanged(void *context, struct error *error)
{
    const struct file_write_back *self = context;
    XXH128_hash_t now;
    if (!take_digest(self->base.source->name, &now, error))
        return false;
    if (XXH128_isEqual(now, self->digest))
        return true;
    fail(error, "%s was changed by someone else during the run; nothing was written back",
         self->base.source->name);
    return error_hint(error, "run it again");
}

static bool prepare(struct write_back *base, struct recheck recheck, struct error *error)
{
    (void)recheck;
    struct file_write_back *self = (struct file_write_back *)base;
    return take_lock(self, error) && check_unchanged(self, error) &&
           text_copy_changed(base, self->output, error);
}

static void close_file(struct write_back *base)
{
    const struct file_write_back *self = (const struct file_write_back *)base;
    if (self->lock >= 0)
        close(self->lock);
}

const struct write_back_operations write_back_file = {
    sizeof(struct file_write_back), watch, open_file, prepare, check_unchanged, close_file};
