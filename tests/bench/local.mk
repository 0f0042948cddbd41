# Benchmarks. Each prints its figures beside its targets, and fails if it misses one.
# SHARED is the folder with the corpus and bin/make-trace; BENCH picks some by name.

bench_programs = \
	%D%/timeline_bench \
	%D%/tree_bench \
	%D%/lists_bench \
	%D%/why_bench \
	%D%/allocations_bench \
	%D%/exports_bench \
	%D%/kdebug_bench \
	%D%/live_bench \
	%D%/chrome_bench \
	%D%/perf_bench \
	%D%/release_bench \
	%D%/spindump_bench \
	%D%/symbols_bench \
	%D%/limits_bench \
	%D%/shapes_bench \
	%D%/migration_bench \
	%D%/terminal_bench
EXTRA_PROGRAMS += $(bench_programs)
SHARED = $(abs_srcdir)/../shared
BENCH = $(notdir $(bench_programs:_bench=))
RELEASE = 92d38bd

.PHONY: bench
bench: lanescope tests/libsupport.a $(BENCH:%=tests/bench/%_bench) \
		$(if $(filter release,$(BENCH)),release-$(RELEASE)/lanescope)
	@$(AM_TESTS_ENVIRONMENT) export SHARED='$(SHARED)'; status=0; \
	export RELEASED='$(abs_builddir)/release-$(RELEASE)/lanescope'; \
	for name in $(BENCH); do tests/bench/$${name}_bench || status=1; done; exit $$status

# Without the project's history, or json-c, which that release needs, its benchmark is skipped.
release-$(RELEASE)/lanescope:
	-$(MKDIR_P) $(@D) && git -C $(srcdir) archive $(RELEASE) | tar -x -C $(@D) && cd $(@D) && \
	(autoreconf -i && ./configure CC='$(CC)' CFLAGS='$(CFLAGS)' && $(MAKE) lanescope) > build.log 2>&1
