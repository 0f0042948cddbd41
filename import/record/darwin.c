/* The recorder's system calls, and nothing else: no test can run this file. */
#include "import/record/kernel.h"

#ifdef __APPLE__

#include "core/load/recorder.h"

#include <errno.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <mach/vm_prot.h>
#include <string.h>
#include <sys/sysctl.h>
#include <unistd.h>

#define PROC_PID_THREAD_BY_ID 15 /* PROC_PIDTHREADID64INFO, which not every SDK has */

/* libsystem_kernel's, from xnu's stackshot.h and debug.h, which no SDK ships. */
#define STACKSHOT_AS_KCDATA 0x10000
#define STACKSHOT_WITH_IMAGES 0x2
struct stackshot_config *stackshot_config_create(void);
int stackshot_config_set_pid(struct stackshot_config *config, int pid);
int stackshot_config_set_flags(struct stackshot_config *config, uint64_t flags);
int stackshot_capture_with_config(struct stackshot_config *config);
void *stackshot_config_get_stackshot_buffer(struct stackshot_config *config);
uint32_t stackshot_config_get_stackshot_size(struct stackshot_config *config);
int stackshot_config_dealloc(struct stackshot_config *config);

/* What the macros of <os/signpost.h> come to. A cross-compiler has no such header. */
#define SIGNPOST_BEGIN 1
#define SIGNPOST_END 2
/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern char __dso_handle;
struct os_log_s *os_log_create(const char *subsystem, const char *category);
void _os_signpost_emit_with_name_impl(void *image, struct os_log_s *log, uint8_t type, uint64_t id,
                                      const char *name, const char *format, uint8_t *arguments,
                                      uint32_t argument_bytes);
/* NOLINTEND(bugprone-reserved-identifier) */

_Static_assert(KDEBUG_SET_FLAGS == KERN_KDEFLAGS && KDEBUG_ENABLE == KERN_KDENABLE &&
                   KDEBUG_SET_BUFFER == KERN_KDSETBUF && KDEBUG_SET_UP == KERN_KDSETUP &&
                   KDEBUG_REMOVE == KERN_KDREMOVE && KDEBUG_READ == KERN_KDREADTR &&
                   KDEBUG_ONLY_PID == KERN_KDPIDTR && KDEBUG_EXCLUDE_PID == KERN_KDPIDEX &&
                   KDEBUG_READ_THREADS == KERN_KDREADCURTHRMAP &&
                   KDEBUG_SET_TYPE_FILTER == KERN_KDSET_TYPEFILTER && KDEBUG_WAIT == KERN_KDBUFWAIT,
               "the operations are the SDK's");
_Static_assert(THREAD_NAME_BYTES == MAXTHREADNAMESIZE && REGION_PATH_BYTES == MAXPATHLEN &&
                   OWN_PATH_BYTES == PROC_PIDPATHINFO_MAXSIZE,
               "the sizes are the SDK's");

/* Input too goes through the buffer that is meant for output. */
static int kdebug(void *context, enum kdebug_operation operation, int value, void *buffer,
                  size_t *length)
{
    (void)context;
    int name[] = {CTL_KERN, KERN_KDEBUG, (int)operation, value};
    const bool has_value = operation == KDEBUG_SET_FLAGS || operation == KDEBUG_ENABLE ||
                           operation == KDEBUG_SET_BUFFER;
    return sysctl(name, has_value ? 4 : 3, buffer, length, NULL, 0) == 0 ? 0 : errno;
}

static int get(void *context, const char *name, void *value, size_t size)
{
    (void)context;
    return sysctlbyname(name, value, &size, NULL, 0) == 0 ? 0 : errno;
}

static int set(void *context, const char *name, const void *value, size_t size)
{
    (void)context;
    return sysctlbyname(name, NULL, NULL, (void *)value, size) == 0 ? 0 : errno;
}

static int thread_name(void *context, int pid, uint64_t tid, char name[THREAD_NAME_BYTES])
{
    (void)context;
    struct proc_threadinfo info;
    if (proc_pidinfo(pid, PROC_PID_THREAD_BY_ID, tid, &info, sizeof info) != sizeof info)
        return ESRCH;
    memcpy(name, info.pth_name, THREAD_NAME_BYTES);
    return 0;
}

static int region(void *context, int pid, uint64_t address, struct kernel_region *found)
{
    (void)context;
    struct proc_regionwithpathinfo info;
    if (proc_pidinfo(pid, PROC_PIDREGIONPATHINFO, address, &info, sizeof info) != sizeof info)
        return ESRCH;
    found->address = info.prp_prinfo.pri_address;
    found->size_bytes = info.prp_prinfo.pri_size;
    found->file_offset = info.prp_prinfo.pri_offset;
    found->is_executable = info.prp_prinfo.pri_protection & VM_PROT_EXECUTE;
    found->inode = info.prp_vip.vip_vi.vi_stat.vst_ino;
    memcpy(found->path, info.prp_vip.vip_path, REGION_PATH_BYTES);
    return 0;
}

static int stackshot(void *context, int pid, struct buffer *out)
{
    (void)context;
    struct stackshot_config *config = stackshot_config_create();
    if (!config)
        return ENOMEM;
    stackshot_config_set_pid(config, pid);
    stackshot_config_set_flags(config, STACKSHOT_AS_KCDATA | STACKSHOT_WITH_IMAGES);
    const int code = stackshot_capture_with_config(config);
    if (!code)
        buffer_add(out, (struct text){stackshot_config_get_stackshot_buffer(config),
                                      stackshot_config_get_stackshot_size(config)});
    stackshot_config_dealloc(config);
    return code;
}

static uint64_t now_ticks(void *context)
{
    (void)context;
    return mach_absolute_time();
}

static uint64_t continuous_ticks(void *context)
{
    (void)context;
    return mach_continuous_time();
}

static uint64_t ticks_per_second(void *context)
{
    (void)context;
    mach_timebase_info_data_t ns_per_tick = {1, 1};
    mach_timebase_info(&ns_per_tick);
    return UINT64_C(1000000000) * ns_per_tick.denom / ns_per_tick.numer;
}

static int own_path(void *context, char path[OWN_PATH_BYTES])
{
    (void)context;
    return proc_pidpath(getpid(), path, OWN_PATH_BYTES) > 0 ? 0 : errno;
}

static void signpost(void *context, bool is_end)
{
    (void)context;
    static struct os_log_s *log;
    uint8_t no_arguments[2] = {0};
    if (!log)
        log = os_log_create("lanescope", "PointsOfInterest");
    _os_signpost_emit_with_name_impl(&__dso_handle, log, is_end ? SIGNPOST_END : SIGNPOST_BEGIN, 1,
                                     WORKLOAD_SIGNPOST, "", no_arguments, sizeof no_arguments);
}

/* Since macOS 13, and before. */
static const char *const cache_folders[] = {
    "/System/Volumes/Preboot/Cryptexes/OS/System/Library/dyld", "/System/Library/dyld", NULL};

const struct kernel darwin_kernel = {
    .kdebug = kdebug,
    .get = get,
    .set = set,
    .thread_name = thread_name,
    .region = region,
    .stackshot = stackshot,
    .now_ticks = now_ticks,
    .continuous_ticks = continuous_ticks,
    .ticks_per_second = ticks_per_second,
    .own_path = own_path,
    .signpost = signpost,
    .log_program = "/usr/bin/log",
    .cache_folders = cache_folders,
};

#endif
