libimport_a_SOURCES += import/text/formats.h import/text/perf.c \
	import/text/perf_arguments.c import/text/perf_arguments.h \
	import/text/perf_chain.c import/text/perf_chain.h \
	import/text/perf_events.c import/text/perf_events.h \
	import/text/perf_syntax.c import/text/perf_syntax.h \
	import/text/perf_tasks.c import/text/perf_tasks.h
test_programs += tests/import/lines_test
