libcore_a_SOURCES += core/base/spelt.h
libimport_a_SOURCES += import/io/inflate.h import/io/temporary.c import/io/temporary.h

tests_libsupport_a_SOURCES += \
	tests/fuzz/excesses.c tests/fuzz/excesses.h \
	tests/fuzz/pack.c tests/fuzz/pack.h \
	tests/fuzz/parsers.c \
	tests/fuzz/program.c \
	tests/fuzz/saved.c \
	tests/fuzz/specimens.c tests/fuzz/specimens.h \
	tests/fuzz/targets.c tests/fuzz/targets.h
test_programs += \
	tests/fuzz/cuts_test \
	tests/fuzz/faults_test \
	tests/fuzz/findings_test \
	tests/fuzz/limits_test
tests_fuzz_cuts_test_LDADD = $(LDADD) -ldl
bench_programs += tests/bench/limits_bench
EXTRA_DIST += tests/fuzz/findings

# The rest is for .ci/fuzz, and needs clang and lld.

wrap_flags_of = sed -n 's/^WRAP([^,]*, \([a-z0-9_]*\),.*/-Wl,--wrap=\1/p'

EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/wrap.h
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer $$($(wrap_flags_of) $(srcdir)/tests/fuzz/fuzzer.c)
EXTRA_tests_fuzz_fuzzer_SOURCES = tests/fuzz/harvest.c

LDADD += $(HARVEST_FLAGS)

.PHONY: check-and-harvest
check-and-harvest: tests/fuzz/harvest.$(OBJEXT)
	$(MAKE) check HARVEST_FLAGS="$< $$($(wrap_flags_of) $(srcdir)/tests/fuzz/harvest.c | xargs)"
