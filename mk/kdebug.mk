# Sources, tests and benchmarks of one part; Makefile.am includes this.
libcore_a_SOURCES += \
	core/write/adopt.c core/write/adopt.h \
	core/write/custom.c core/write/custom.h \
	core/write/dyld.c core/write/dyld.h \
	core/write/recall.c core/write/recall.h
libimport_a_SOURCES += \
	import/kdebug/calls.c \
	import/kdebug/chunks.c \
	import/kdebug/codes.c import/kdebug/codes.h \
	import/kdebug/container.c import/kdebug/container.h \
	import/kdebug/decoder.c import/kdebug/decoder.h \
	import/kdebug/describe.c \
	import/kdebug/disk.c \
	import/kdebug/dyld.c \
	import/kdebug/images.c \
	import/kdebug/kdebug.c import/kdebug/kdebug.h \
	import/kdebug/kperf.c \
	import/kdebug/layout.h \
	import/kdebug/legacy.c \
	import/kdebug/machine.c import/kdebug/machine.h \
	import/kdebug/names.c \
	import/kdebug/ndjson.c \
	import/kdebug/openings.c import/kdebug/openings.h \
	import/kdebug/record.h \
	import/kdebug/scheduler.c \
	import/kdebug/signposts.c \
	import/kdebug/sorter.c import/kdebug/sorter.h \
	import/kdebug/spans.c \
	import/kdebug/string_table.c import/kdebug/string_table.h \
	import/kdebug/texts.c \
	import/kdebug/threads.c \
	import/package/document.c import/package/document.h \
	import/package/evaluate.c \
	import/package/expression.c import/package/expression.h \
	import/package/instrument.c \
	import/package/kdebug_rows.c import/package/kdebug_rows.h \
	import/package/operand.c import/package/operand.h \
	import/package/package.c import/package/package.h \
	import/package/pattern.c import/package/pattern.h \
	import/package/plots.c \
	import/package/rows.c \
	import/package/schema.c import/package/schema.h \
	import/package/signpost_rows.c \
	import/package/stored.c import/package/stored.h \
	import/package/token.c import/package/token.h
embedded_files += data/dyld.sql data/kdebug.codes
tests_libsupport_a_SOURCES += tests/support/capture.c tests/support/capture.h
test_programs += tests/import/kdebug_container_test
test_programs += tests/import/kdebug_events_test
test_programs += tests/import/package_test
bench_programs += tests/bench/kdebug_bench
