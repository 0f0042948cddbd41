# Sources, tests and benchmarks of one part; Makefile.am includes this.

libcore_a_SOURCES += \
	core/query/calls.c core/query/calls.h \
	core/query/calltree.c core/query/calltree.h \
	core/query/changes.c core/query/changes.h \
	core/query/functions.c \
	core/query/pace.h \
	core/query/profile.c core/query/profile.h \
	core/query/ranges.c core/query/ranges.h \
	core/query/selection.c core/query/selection.h \
	core/query/signposts.c core/query/signposts.h \
	core/query/stack_table.c core/query/stack_table.h \
	core/query/threads.c core/query/threads.h \
	core/query/waits.c core/query/waits.h

tests_libsupport_a_SOURCES += tests/support/sketch.c tests/support/sketch.h
test_programs += tests/core/calltree_test
bench_programs += tests/bench/tree_bench
