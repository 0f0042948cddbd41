# Sources, tests and benchmarks of one part; Makefile.am includes this.

libcore_a_SOURCES += \
	core/query/call_changes.c core/query/call_changes.h \
	core/query/listing.c core/query/listing.h \
	core/query/listing_order.c \
	core/query/pattern.c core/query/pattern.h

libtui_a_SOURCES += \
	tui/panes/contrast.c tui/panes/contrast.h \
	tui/panes/events.c tui/panes/events.h \
	tui/panes/pane.c tui/panes/pane.h \
	tui/panes/states.c tui/panes/states.h \
	tui/panes/strip.c tui/panes/strip.h \
	tui/panes/sums.c tui/panes/sums.h \
	tui/panes/table.c tui/panes/table.h \
	tui/panes/waits.c tui/panes/waits.h \
	tui/panes/wording.c tui/panes/wording.h \
	tui/views/events.c \
	tui/views/list.c tui/views/list.h \
	tui/views/sql.c \
	tui/views/threads.c

test_programs += tests/core/listing_test tests/tui/lists_test
bench_programs += tests/bench/lists_bench
