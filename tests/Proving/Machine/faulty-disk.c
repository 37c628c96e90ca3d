// A disk in memory that is slow, hangs or fails on command. Usage: faulty-disk FOLDER
//
// It mounts two files on the folder:
//   disk       1 GiB, for a loop device to be attached to
//   diskstats  the kernel's counters of that loop device, as a line of /proc/diskstats for a disk named sda
//
// It takes one command a line on standard input, answers "done N" to the Nth, and exits when the input closes:
//   device NAME       the loop device whose counters are shown
//   latency US        every I/O takes this long
//   slow EVERY US     every so many I/Os, one takes this long instead; 0 0 ends that
//   hang | fail       I/O waits, or ends with EIO
//   work              I/O works again, and what was waiting goes on
#define FUSE_USE_VERSION 31
#define _FILE_OFFSET_BITS 64
#include <errno.h>
#include <fuse3/fuse.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define DISK_BYTES (1LL << 30)

// Of libfuse's ten threads, this leaves two to serve the counters while the disk hangs.
#define IOS_AT_ONCE 8

static char *disk;

// The lock guards all that follows it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static enum { WORKING, HANGING, FAILING } state;
static unsigned latency_us, slow_every, slow_us;
static unsigned long ios;
static char device[32];

// Spends the time of one I/O, and returns its error or 0.
static int serve(void)
{
    pthread_mutex_lock(&lock);
    while (state == HANGING) pthread_cond_wait(&changed, &lock);
    int error = state == FAILING ? -EIO : 0;
    ios++;
    unsigned wait_us = slow_every && ios % slow_every == 0 ? slow_us : latency_us;
    pthread_mutex_unlock(&lock);
    if (wait_us) usleep(wait_us);
    return error;
}

static int read_diskstats(char *buffer, size_t size, off_t offset)
{
    // The agent reads on to find the end, and by then the line may have grown.
    if (offset > 0) return 0;

    char path[64];
    pthread_mutex_lock(&lock);
    snprintf(path, sizeof path, "/sys/block/%s/stat", device);
    pthread_mutex_unlock(&lock);
    FILE *file = fopen(path, "r");
    if (!file) return -errno;

    char counters[512];
    char *line = fgets(counters, sizeof counters, file);
    fclose(file);
    if (!line) return -EIO;
    size_t length = snprintf(buffer, size, "8 0 sda %s", counters);
    return length < size ? (int)length : -EINVAL;
}

static int on_read(const char *path, char *buffer, size_t size, off_t offset, struct fuse_file_info *file)
{
    if (strcmp(path, "/diskstats") == 0) return read_diskstats(buffer, size, offset);
    if (offset >= DISK_BYTES) return 0;
    int error = serve();
    if (error) return error;
    size = MIN((off_t)size, DISK_BYTES - offset);
    memcpy(buffer, disk + offset, size);
    return size;
}

static int on_write(const char *path, const char *buffer, size_t size, off_t offset, struct fuse_file_info *file)
{
    if (strcmp(path, "/disk") != 0) return -EACCES;
    if (offset + (off_t)size > DISK_BYTES) return -ENOSPC;
    int error = serve();
    if (error) return error;
    // Formatting writes 64 MiB of zeros, which take no memory if their pages are only read.
    if (memcmp(disk + offset, buffer, size) != 0) memcpy(disk + offset, buffer, size);
    return size;
}

static int on_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
    if (strcmp(path, "/") == 0) *status = (struct stat){.st_mode = S_IFDIR | 0700};
    else if (strcmp(path, "/disk") == 0) *status = (struct stat){.st_mode = S_IFREG | 0600, .st_size = DISK_BYTES};
    else if (strcmp(path, "/diskstats") == 0) *status = (struct stat){.st_mode = S_IFREG | 0400};
    else return -ENOENT;
    status->st_nlink = 1;
    return 0;
}

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
    // Nothing may be answered from the page cache.
    config->direct_io = 1;
    connection->max_background = IOS_AT_ONCE;
    puts("ready");
    return NULL;
}

static int obey(const char *command)
{
    if (strcmp(command, "work\n") == 0) state = WORKING;
    else if (strcmp(command, "hang\n") == 0) state = HANGING;
    else if (strcmp(command, "fail\n") == 0) state = FAILING;
    else return sscanf(command, "device %31s", device) == 1
        || sscanf(command, "latency %u", &latency_us) == 1
        || sscanf(command, "slow %u %u", &slow_every, &slow_us) == 2;
    return 1;
}

static void *take_commands(void *unused)
{
    char command[128];
    for (unsigned number = 1; fgets(command, sizeof command, stdin); number++) {
        pthread_mutex_lock(&lock);
        int is_known = obey(command);
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&lock);
        if (!is_known) {
            fprintf(stderr, "Unknown command: %s", command);
            _exit(2);
        }
        printf("done %u\n", number);
    }
    // The kernel now fails whatever still waits, so nothing is left hanging.
    _exit(0);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: faulty-disk FOLDER\n", stderr);
        return 2;
    }
    disk = mmap(NULL, DISK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (disk == MAP_FAILED) {
        perror("mmap");
        return 1;
    }
    setlinebuf(stdout);

    pthread_t commands;
    if (pthread_create(&commands, NULL, take_commands, NULL) != 0) return 1;
    struct fuse_operations operations = {.init = on_init, .getattr = on_getattr, .read = on_read, .write = on_write};
    char *arguments[] = {argv[0], "-f", argv[1]};
    return fuse_main(3, arguments, &operations, NULL);
}
