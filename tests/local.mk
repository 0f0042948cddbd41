# Each test program is one source file of the same name, in the folder that mirrors what it tests.

tests_libsupport_a_SOURCES =
test_programs =
EXTRA_DIST += tests/core/store/formats tests/fuzz/findings tests/import/symbols/link_macho.sh \
	tests/import/symbols/compile_dwarf.sh tests/import/symbols/programs tests/tui/screens

LDADD = tests/libsupport.a $(lanescope_LDADD) $(CMOCKA_LIBS)
AM_TESTS_ENVIRONMENT = export LANESCOPE='$(abs_builddir)/lanescope' SOURCE_DIR='$(abs_srcdir)';

if HAVE_CMOCKA
check_LIBRARIES = tests/libsupport.a
check_PROGRAMS = $(test_programs)
TESTS = $(test_programs)
else
check-local:
	@echo 'make check needs cmocka: install it, and run configure again' >&2; exit 1
endif

include tests/support/local.mk
include tests/manual/local.mk
include tests/core/local.mk
include tests/import/local.mk
include tests/tui/local.mk
include tests/fuzz/local.mk
include tests/bench/local.mk
