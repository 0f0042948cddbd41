/* Apple's SQLite fails all I/O on a database that was renamed or unlinked while it was open. This
 * gives every SQLite of the tests that rule, and ends the test program if it is ever broken. */
#ifndef TESTS_SUPPORT_STRICT_VFS_H
#define TESTS_SUPPORT_STRICT_VFS_H

void strict_vfs_install(void);

#endif
