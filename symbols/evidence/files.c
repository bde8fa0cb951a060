#include "symbols/evidence/files.h"

#include "symbols/evidence/clocks.h"
#include "symbols/file_kinds.h"

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

/* How far a file server's clock may run ahead of its clients'. */
#define SERVER_SKEW (2 * TD_SECOND)

typedef enum {
    STORE_DISK,    /* stat() gives the mapped inode's number, though on btrfs not its device */
    STORE_MEMORY,  /* each mount numbers its inodes from 1 */
    STORE_STACKED, /* stat() may give another layer's number, or add bits to it */
    STORE_NETWORK, /* has the same inodes on other hosts, under other devices */
} Store;

typedef struct {
    TdFileStatus status;
    Store store;
} File;

static Store store_of(uint32_t magic) {
    switch (magic) {
    case TMPFS_MAGIC:
        return STORE_MEMORY;
    case OVERLAYFS_SUPER_MAGIC:
    case ECRYPTFS_SUPER_MAGIC:
    case V9FS_MAGIC:
    case 0x65735546: /* FUSE */
    case 0xfe534d42: /* SMB, whose clients may make numbers up */
    case 0xff534d42:
        return STORE_STACKED;
    case NFS_SUPER_MAGIC:
    case 0x00c36400: /* Ceph */
    case 0x0bd00bd0: /* Lustre */
    case 0x19830326: /* BeeGFS */
    case 0x47504653: /* GPFS */
        return STORE_NETWORK;
    default:
        return STORE_DISK;
    }
}

static bool examine(const TdSighting *seen, const char *path, File *file) {
    int fd =
        seen->provenance && td_file_status(path, &file->status) ? td_open_regular(path, NULL) : -1;
    if (fd < 0)
        return false;
    struct statfs system;
    file->store = fstatfs(fd, &system) == 0 ? store_of((uint32_t)system.f_type) : STORE_DISK;
    /* The request is declared for a long, and file systems write an int. */
    uint32_t generation[2] = {0};
    if (file->store == STORE_DISK && ioctl(fd, FS_IOC_GETVERSION, generation) == 0)
        file->status.inode.generation = generation[0];
    close(fd);
    return true;
}

static bool has_generations(const TdSighting *seen, const File *file) {
    return seen->inode.generation && file->status.inode.generation;
}

static bool on_same_device(const TdSighting *seen, const File *file) {
    return seen->inode.device == file->status.inode.device;
}

static bool is_same_inode(const TdSighting *seen, const File *file) {
    uint64_t differing = seen->inode.number ^ file->status.inode.number;
    if (!seen->inode.number || (file->store == STORE_STACKED ? (uint32_t)differing : differing))
        return false;
    if (has_generations(seen, file))
        return seen->inode.generation == file->status.inode.generation;
    return file->store != STORE_MEMORY || on_same_device(seen, file);
}

/* Many machines share a name such as localhost, and a killed recording has none. */
static bool was_recorded_here(const TdSighting *seen, const File *file) {
    if (!seen->provenance->host[0])
        return on_same_device(seen, file);
    return td_is_this_host(seen->provenance) &&
           (on_same_device(seen, file) || td_is_running_release(seen->provenance->kernel_release));
}

static bool is_later(const TdSighting *seen, const File *file, int64_t wall) {
    int64_t skew = file->store == STORE_NETWORK ? SERVER_SKEW : 0;
    return td_is_surely_after(seen->provenance, wall - skew, seen->time);
}

/* The date of modification can be set, even to the future. That of change cannot. */
static int64_t written(const TdFileStatus *status) {
    return MIN(status->modified, status->changed);
}

static bool kept_its_date(const TdFileStatus *status) {
    return status->modified < status->born;
}

/* `cp -p` over a file shows only in its date of change. So does a link from perf's cache, and
 * packaged files get many of those. */
static int64_t written_in_place(const TdFileStatus *status, const char *path) {
    return kept_its_date(status) && status->links == 1 && !td_is_system_path(path)
               ? status->changed
               : written(status);
}

static TdFileVerdict judge_same_inode(const TdSighting *seen, const File *file, const char *path) {
    bool proven = has_generations(seen, file);
    if (!proven && file->store != STORE_NETWORK && !was_recorded_here(seen, file))
        return TD_FILE_UNKNOWN;
    int64_t last = MAX(written_in_place(&file->status, path), proven ? 0 : file->status.born);
    return is_later(seen, file, last) ? TD_FILE_NEWER : TD_FILE_SAME;
}

/* An old file that came later, along with the recording or to another disk. */
static bool is_dated_copy(const TdSighting *seen, const File *file) {
    bool has_own_device = major(file->status.inode.device) || file->store == STORE_MEMORY;
    return kept_its_date(&file->status) && is_later(seen, file, file->status.born) &&
           (kept_its_date(&seen->provenance->file) ||
            (has_own_device && !on_same_device(seen, file)));
}

static TdFileVerdict judge_other_inode(const TdSighting *seen, const File *file) {
    bool here = was_recorded_here(seen, file);
    bool shared = file->store == STORE_NETWORK && seen->inode.number && !major(seen->inode.device);
    if ((here || shared) && is_later(seen, file, written(&file->status)))
        return TD_FILE_NEWER;
    if (!here || !seen->inode.number || is_dated_copy(seen, file))
        return TD_FILE_UNKNOWN;
    bool renumbered = file->store == STORE_STACKED && !on_same_device(seen, file) &&
                      !is_later(seen, file, file->status.born);
    return renumbered ? TD_FILE_UNKNOWN : TD_FILE_OTHER;
}

TdFileVerdict td_judge_file(const TdSighting *seen, const char *path) {
    File file;
    if (!examine(seen, path, &file))
        return TD_FILE_UNKNOWN;
    return is_same_inode(seen, &file) ? judge_same_inode(seen, &file, path)
                                      : judge_other_inode(seen, &file);
}

bool td_is_other_inode(const TdSighting *seen, const char *path) {
    File file;
    return examine(seen, path, &file) && seen->inode.number && !is_same_inode(seen, &file) &&
           judge_other_inode(seen, &file) != TD_FILE_UNKNOWN;
}

bool td_was_overwritten(const TdSighting *seen, const char *path) {
    TdFileStatus status;
    return seen->inode.number && !td_is_system_path(path) && td_file_status(path, &status) &&
           status.inode.number == seen->inode.number &&
           td_is_surely_after(seen->provenance, written_in_place(&status, path), seen->time);
}

bool td_predates_end(const TdProvenance *provenance, const char *path) {
    TdFileStatus status;
    if (!td_file_status(path, &status))
        return false;
    int64_t end = td_recording_end(provenance);
    /* A link from perf's cache moves the date of change to just after the last sample. */
    int64_t placed = status.links > 1 ? MAX(status.born, written(&status)) : status.changed;
    return end ? placed <= end : td_is_surely_before(provenance, placed, provenance->last_sample);
}

bool td_was_built_meanwhile(const TdSighting *seen, const char *path) {
    File file;
    return examine(seen, path, &file) && on_same_device(seen, &file) &&
           was_recorded_here(seen, &file) && is_later(seen, &file, written(&file.status)) &&
           td_is_surely_before(seen->provenance, written(&file.status),
                               seen->provenance->last_sample);
}
