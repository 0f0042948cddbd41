libcore_a_SOURCES += core/query/memory_profile.c core/query/memory_profile.h
libtui_a_SOURCES += \
	tui/memory/columns.c \
	tui/memory/draw.c \
	tui/memory/pages.c tui/memory/pages.h \
	tui/memory/view.h \
	tui/views/memory.c
