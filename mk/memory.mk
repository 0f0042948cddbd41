libimport_a_SOURCES += import/demo/blocks.c import/demo/blocks.h
libcore_a_SOURCES += \
	core/query/memory_during.c core/query/memory_during.h \
	core/query/memory_profile.c core/query/memory_profile.h
libtui_a_SOURCES += \
	tui/memory/columns.c \
	tui/memory/draw.c \
	tui/memory/pages.c tui/memory/pages.h \
	tui/memory/view.h \
	tui/report/memory.c \
	tui/views/memory.c
test_programs += tests/tui/memory_view_test
EXTRA_DIST += docs/memory.md
