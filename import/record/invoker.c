#include "import/record/invoker.h"

#include "core/base/text.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

/* initgroups() takes an int on macOS. */
#ifdef __APPLE__
typedef int base_group;
#else
typedef gid_t base_group;
#endif

/* The largest id means "leave it as it is" to the calls that set one. */
static bool read_id(const char *variable, uint32_t *id, struct error *error)
{
    uint64_t number;
    if (!text_to_uint(text_of(getenv(variable)), &number) || number >= UINT32_MAX)
        return FAIL(error, "%s is not a number, so it is not known who ran sudo", variable);
    *id = (uint32_t)number;
    return true;
}

static bool fail_to_become(const struct invoker *invoker, struct error *error)
{
    return FAIL(error, "cannot act as user %u: %s", (unsigned)invoker->uid, strerror(errno));
}

static bool take_groups(const struct invoker *invoker)
{
    const struct passwd *account = getpwuid(invoker->uid);
    return (account ? initgroups(account->pw_name, (base_group)invoker->gid)
                    : setgroups(1, &invoker->gid)) == 0;
}

static bool take_on_account(const struct invoker *invoker)
{
    const struct passwd *account = getpwuid(invoker->uid);
    return (!account || (setenv("HOME", account->pw_dir, true) == 0 &&
                         setenv("USER", account->pw_name, true) == 0 &&
                         setenv("LOGNAME", account->pw_name, true) == 0)) &&
           take_groups(invoker);
}

bool invoker_find(struct invoker *invoker, struct error *error)
{
    uint32_t uid, gid;
    *invoker = (struct invoker){0};
    if (geteuid() != 0 || !getenv("SUDO_UID"))
        return true;
    if (!read_id("SUDO_UID", &uid, error) || !read_id("SUDO_GID", &gid, error))
        return false;
    *invoker = (struct invoker){uid != 0, uid, gid};
    return !invoker->is_other || take_on_account(invoker) || fail_to_become(invoker, error);
}

bool invoker_enter(const struct invoker *invoker, struct error *error)
{
    return !invoker->is_other || (setegid(invoker->gid) == 0 && seteuid(invoker->uid) == 0) ||
           fail_to_become(invoker, error);
}

/* If this fails, the kernel's next refusal says that root is missing. */
void invoker_leave(const struct invoker *invoker)
{
    if (invoker->is_other && seteuid(0) == 0)
        (void)!setegid(getgid());
}

/* The groups again: a change of group makes xnu forget all but the 16 that it stores itself. */
bool invoker_become(const struct invoker *invoker)
{
    return !invoker->is_other ||
           (setgid(invoker->gid) == 0 && take_groups(invoker) && setuid(invoker->uid) == 0);
}

bool give_up_root(struct error *error)
{
    struct invoker invoker;
    return invoker_find(&invoker, error) &&
           (invoker_become(&invoker) || fail_to_become(&invoker, error));
}
