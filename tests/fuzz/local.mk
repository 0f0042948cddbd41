tests_libsupport_a_SOURCES += \
	%D%/excesses.c %D%/excesses.h \
	%D%/pack.c %D%/pack.h \
	%D%/parsers.c \
	%D%/program.c \
	%D%/saved.c \
	%D%/specimens.c %D%/specimens.h \
	%D%/targets.c %D%/targets.h

test_programs += %D%/cuts_test %D%/faults_test %D%/findings_test %D%/limits_test
tests_fuzz_cuts_test_LDADD = $(LDADD) -ldl

# Fuzzing, for .ci/fuzz. It needs clang and lld.

wrap_flags_of = sed -n 's/^WRAP([^,]*, \([a-z0-9_]*\),.*/-Wl,--wrap=\1/p'

EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/wrap.h
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer $$($(wrap_flags_of) $(srcdir)/tests/fuzz/fuzzer.c)
EXTRA_tests_fuzz_fuzzer_SOURCES = tests/fuzz/harvest.c

LDADD += $(HARVEST_FLAGS)

.PHONY: check-and-harvest
check-and-harvest: tests/fuzz/harvest.$(OBJEXT)
	$(MAKE) check HARVEST_FLAGS="$< $$($(wrap_flags_of) $(srcdir)/tests/fuzz/harvest.c | xargs)"
