/* The recorder's system calls, and nothing else: no test can run this file. */
#include "import/record/kernel.h"

#ifdef __APPLE__

#include <errno.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <mach/vm_prot.h>
#include <string.h>
#include <sys/sysctl.h>

#define PROC_PID_THREAD_BY_ID 15 /* PROC_PIDTHREADID64INFO, which not every SDK has */

_Static_assert(KDEBUG_SET_FLAGS == KERN_KDEFLAGS && KDEBUG_ENABLE == KERN_KDENABLE &&
                   KDEBUG_SET_BUFFER == KERN_KDSETBUF && KDEBUG_SET_UP == KERN_KDSETUP &&
                   KDEBUG_REMOVE == KERN_KDREMOVE && KDEBUG_READ == KERN_KDREADTR &&
                   KDEBUG_ONLY_PID == KERN_KDPIDTR && KDEBUG_EXCLUDE_PID == KERN_KDPIDEX &&
                   KDEBUG_READ_THREADS == KERN_KDREADCURTHRMAP &&
                   KDEBUG_SET_TYPE_FILTER == KERN_KDSET_TYPEFILTER && KDEBUG_WAIT == KERN_KDBUFWAIT,
               "the operations are the SDK's");
_Static_assert(THREAD_NAME_BYTES == MAXTHREADNAMESIZE && REGION_PATH_BYTES == MAXPATHLEN,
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
    memcpy(found->path, info.prp_vip.vip_path, REGION_PATH_BYTES);
    return 0;
}

static uint64_t now_ticks(void *context)
{
    (void)context;
    return mach_absolute_time();
}

static uint64_t ticks_per_second(void *context)
{
    (void)context;
    mach_timebase_info_data_t ns_per_tick = {1, 1};
    mach_timebase_info(&ns_per_tick);
    return UINT64_C(1000000000) * ns_per_tick.denom / ns_per_tick.numer;
}

const struct kernel darwin_kernel = {kdebug,          get, set, thread_name, region, now_ticks,
                                     ticks_per_second};

#endif
