libimport_a_SOURCES += import/text/formats.h import/text/perf.c \
	import/text/perf_arguments.c import/text/perf_arguments.h \
	import/text/perf_chain.c import/text/perf_chain.h \
	import/text/perf_events.c import/text/perf_events.h \
	import/text/perf_syntax.c import/text/perf_syntax.h \
	import/text/perf_tasks.c import/text/perf_tasks.h
tests_libsupport_a_SOURCES += tests/support/perf_recording.c tests/support/perf_recording.h
test_programs += tests/import/lines_test tests/import/perf_test tests/import/perf_pipe_test
bench_programs += tests/bench/perf_bench
EXTRA_DIST += docs/perf.md
