# Sources, tests and benchmarks of one part; Makefile.am includes this.

libcore_a_SOURCES += \
	core/query/calls.c core/query/calls.h \
	core/query/calltree.c core/query/calltree.h \
	core/query/changes.c core/query/changes.h \
	core/query/describe.c core/query/describe.h \
	core/query/filter.c core/query/filter.h \
	core/query/functions.c \
	core/query/pace.h \
	core/query/profile.c core/query/profile.h \
	core/query/ranges.c core/query/ranges.h \
	core/query/selection.c core/query/selection.h \
	core/query/signposts.c core/query/signposts.h \
	core/query/stack_table.c core/query/stack_table.h \
	core/query/threads.c core/query/threads.h \
	core/query/waits.c core/query/waits.h

libtui_a_SOURCES += \
	tui/report/commands.h \
	tui/report/comparison.c tui/report/comparison.h \
	tui/report/diff.c \
	tui/report/report.c tui/report/report.h \
	tui/report/settings.c tui/report/settings.h \
	tui/report/printout.c tui/report/printout.h \
	tui/report/signposts.c \
	tui/report/threads.c \
	tui/report/tree.c

tests_libsupport_a_SOURCES += tests/support/sketch.c tests/support/sketch.h
test_programs += tests/core/calltree_test tests/tui/report_test tests/tui/report_sql_test
bench_programs += tests/bench/tree_bench
