# Each test program is one source file of the same name, in the folder that mirrors what it tests.

tests_libsupport_a_SOURCES =
EXTRA_DIST += tests/core/store/formats tests/fuzz/findings tests/import/symbols/link_macho.sh \
	tests/import/symbols/compile_dwarf.sh tests/import/symbols/programs tests/tui/screens

# These take or wait the longest, so they start first. The folders add the rest.
test_programs = \
	%D%/tui/app/live_test \
	%D%/tui/screen/terminal_test \
	%D%/import/symbols/compiled_dwarf_test \
	%D%/import/record/log_test \
	%D%/tui/reports/planted_test \
	%D%/import/perf/pipe_test \
	%D%/tui/app/opening_test \
	%D%/tui/commands/manual_test \
	%D%/tui/commands/workload_test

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
