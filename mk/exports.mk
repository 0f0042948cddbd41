# Sources, tests and benchmarks of one part; Makefile.am includes this.
libimport_a_SOURCES += \
	import/io/utf16.c \
	import/xctrace/details.c import/xctrace/details.h \
	import/xctrace/elements.c import/xctrace/elements.h \
	import/xctrace/export.c \
	import/xctrace/exports.h \
	import/xctrace/intake.c import/xctrace/intake.h \
	import/xctrace/items.c import/xctrace/items.h \
	import/xctrace/pages.c import/xctrace/pages.h \
	import/xctrace/repeats.c import/xctrace/repeats.h \
	import/xctrace/stacks.c \
	import/xctrace/tags.c import/xctrace/tags.h \
	import/xctrace/toc.c import/xctrace/toc.h \
	import/xctrace/values.c \
	import/xctrace/xctrace.c import/xctrace/xctrace.h \
	import/xctrace/xml.c import/xctrace/xml.h
tests_libsupport_a_SOURCES += tests/support/exports.h
test_programs += tests/import/export_files_test tests/import/export_rows_test tests/import/xml_test
bench_programs += tests/bench/exports_bench
