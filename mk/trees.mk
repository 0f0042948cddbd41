libimport_a_SOURCES += \
	import/text/clockless.c import/text/clockless.h \
	import/text/columns.c import/text/columns.h \
	import/text/deep_copy.c \
	import/text/dtrace.c \
	import/text/folded.c \
	import/text/indented.c import/text/indented.h \
	import/text/numerals.c import/text/numerals.h \
	import/text/quantity.c import/text/quantity.h \
	import/text/sample.c \
	import/text/sample_frames.c import/text/sample_frames.h \
	import/text/slices.h

tests_libsupport_a_SOURCES += tests/support/text_trees.h

test_programs += tests/import/folded_test
test_programs += tests/import/deep_copy_test
test_programs += tests/import/dtrace_test
test_programs += tests/import/sample_test
test_programs += tests/tui/clockless_report_test

libcore_a_SOURCES += core/query/recount.c core/query/recount.h

EXTRA_DIST += docs/text-trees.md
