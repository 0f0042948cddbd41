/* All that the recorder asks of macOS. darwin.c makes the real calls, and the tests simulate them.
 *
 * The numbers and layouts are those of xnu's sysctl.h and kdebug_private.h, which no SDK ships. */
#ifndef IMPORT_RECORD_KERNEL_H
#define IMPORT_RECORD_KERNEL_H

#include "core/base/text.h"

enum kdebug_operation {
    KDEBUG_SET_FLAGS = 1,
    KDEBUG_ENABLE = 3,
    KDEBUG_SET_BUFFER = 4,
    KDEBUG_SET_UP = 6,
    KDEBUG_REMOVE = 7,
    KDEBUG_READ = 10, /* the length goes in as bytes, and comes back as a count of records */
    KDEBUG_ONLY_PID = 11,
    KDEBUG_EXCLUDE_PID = 14,
    KDEBUG_READ_THREADS = 21,
    KDEBUG_SET_TYPE_FILTER = 22,
    KDEBUG_WAIT = 23, /* the length goes in as milliseconds */
};

#define KDEBUG_NO_COPROCESSORS 0x400
#define THREAD_NAME_BYTES 64
#define REGION_PATH_BYTES 1024
#define OWN_PATH_BYTES 4096

/* A bit for each class and subclass. */
struct type_filter {
    uint8_t bits[8192];
};

/* A Mac is little-endian, so these two are also as a file holds them. */
struct kernel_record {
    uint64_t tick;
    uint64_t args[4];
    uint64_t tid;
    uint32_t debugid;
    uint32_t cpu;
    uint64_t unused;
};

struct kernel_thread {
    uint64_t tid;
    int32_t pid;
    char process_name[20];
};

struct kernel_pid_switch {
    uint32_t type, pid, is_on, unused[2];
};

_Static_assert(sizeof(struct kernel_record) == 64, "kd_buf");
_Static_assert(sizeof(struct kernel_thread) == 32, "kd_threadmap");
_Static_assert(sizeof(struct kernel_pid_switch) == 20, "kd_regtype");

/* A part of a process's memory. */
struct kernel_region {
    uint64_t address, size_bytes, file_offset;
    bool is_executable;
    char path[REGION_PATH_BYTES]; /* empty if no file is mapped there */
    uint64_t inode;
};

/* Those that return an int give 0 or an errno. */
struct kernel {
    int (*kdebug)(void *context, enum kdebug_operation operation, int value, void *buffer,
                  size_t *length);

    /* The sysctls that have names. */
    int (*get)(void *context, const char *name, void *value, size_t size);
    int (*set)(void *context, const char *name, const void *value, size_t size);

    int (*thread_name)(void *context, int pid, uint64_t tid, char name[THREAD_NAME_BYTES]);

    /* The first that ends after the address. */
    int (*region)(void *context, int pid, uint64_t address, struct kernel_region *region);

    /* Adds the kernel's description of a process, as kcdata. */
    int (*stackshot)(void *context, int pid, struct buffer *out);

    /* The kernel's records are timed by the first clock, which stands still while the machine
     * sleeps, and the unified log by the second, which does not. */
    uint64_t (*now_ticks)(void *context);
    uint64_t (*continuous_ticks)(void *context);
    uint64_t (*ticks_per_second)(void *context);

    /* For the self-test: where this program is, and an os_signpost of its workload. */
    int (*own_path)(void *context, char path[OWN_PATH_BYTES]);
    void (*signpost)(void *context, bool is_end);

    const char *log_program;          /* or NULL, on a system with no unified log */
    const char *const *cache_folders; /* of dyld's shared caches, up to a NULL */
    void *context;
};

#ifdef __APPLE__
extern const struct kernel darwin_kernel;
#define HOST_KERNEL (&darwin_kernel)
#else
#define HOST_KERNEL NULL
#endif

#endif
