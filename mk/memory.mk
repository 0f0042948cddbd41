libtui_a_SOURCES += tui/views/memory.c
