libtui_a_SOURCES += tui/views/tree.c
libtui_a_SOURCES += tui/views/flame.c
