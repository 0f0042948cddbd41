AC_PREREQ([2.69])
AC_INIT([lanescope], [0.1.0])

dnl Autoconf removes a core dump after each test, and would complain each time of our folder core/.
m4_divert_text([DEFAULTS], [
rm() {
    for word; do
        shift
        test "$word" = core || set -- "$[]@" "$word"
    done
    command rm "$[]@"
}])

AC_CONFIG_SRCDIR([tui/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AM_PROG_AR
AC_SYS_LARGEFILE
AC_SEARCH_LIBS([floor], [m])
AC_SEARCH_LIBS([iconv_open], [iconv])
AC_SEARCH_LIBS([pthread_create], [pthread])

m4_ifndef([PKG_PROG_PKG_CONFIG],
          [m4_fatal([pkg-config is missing: install pkg-config (apt) or pkgconf (dnf, brew)])])
PKG_PROG_PKG_CONFIG

dnl LANESCOPE_NEED(VARIABLE, MODULES, APT, DNF, BREW)
dnl Looks for a library, and notes its packages if it is missing, so that one run names them all.
m4_define([LANESCOPE_NEED], [
PKG_CHECK_MODULES([$1], [$2],
    [DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $$1_CFLAGS"
     DEPENDENCY_LIBS="$DEPENDENCY_LIBS $$1_LIBS"],
    [missing="$missing
  $2: install $3 (apt), $4 (dnf) or $5 (brew)"])])

missing=
LANESCOPE_NEED([SQLITE], [sqlite3 >= 3.34], [libsqlite3-dev], [sqlite-devel], [sqlite])
LANESCOPE_NEED([LIBZIP], [libzip >= 1.0], [libzip-dev], [libzip-devel], [libzip])
LANESCOPE_NEED([LIBARCHIVE], [libarchive >= 3.3.3], [libarchive-dev], [libarchive-devel], [libarchive])
LANESCOPE_NEED([ZLIB], [zlib], [zlib1g-dev], [zlib-devel], [zlib])
LANESCOPE_NEED([LIBPLIST], [libplist-2.0 >= 2.2], [libplist-dev], [libplist-devel], [libplist])
LANESCOPE_NEED([EXPAT], [expat], [libexpat1-dev], [expat-devel], [expat])
LANESCOPE_NEED([CURSES], [ncursesw], [libncurses-dev], [ncurses-devel], [ncurses])

dnl Debian 12 and Ubuntu 24.04 have the release of May 2021, which pkg-config does not know.
PKG_CHECK_EXISTS([libdwarf], [], [AC_CHECK_HEADER([libdwarf/libdwarf.h],
    [AC_CHECK_LIB([dwarf], [dwarf_set_de_alloc_flag], [has_old_libdwarf=yes])])])
AS_IF([test "$has_old_libdwarf" = yes], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -ldwarf"],
    [LANESCOPE_NEED([LIBDWARF], [libdwarf >= 0.7], [libdwarf-dev], [libdwarf-devel], [dwarfutils])])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries are missing:$missing])])
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])

dnl __cxa_demangle() is in the C++ runtime, which goes by two names.
AC_SEARCH_LIBS([__cxa_demangle], [stdc++ c++], [],
    [AC_MSG_ERROR([the C++ runtime is missing: install g++ (apt) or gcc-c++ (dnf)])])

dnl Only the tests need these.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
    [AC_MSG_WARN([make check needs cmocka: install libcmocka-dev (apt), libcmocka-devel (dnf) or cmocka (brew)])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
