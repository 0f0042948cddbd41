libimport_a_SOURCES += \
	import/text/clockless.c import/text/clockless.h \
	import/text/deep_copy.c \
	import/text/dtrace.c \
	import/text/folded.c \
	import/text/numerals.c import/text/numerals.h \
	import/text/sample.c

test_programs += tests/import/folded_test
tests_libsupport_a_SOURCES += tests/support/text_trees.h
