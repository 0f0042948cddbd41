libtui_a_SOURCES += tui/views/events.c
libtui_a_SOURCES += tui/views/threads.c
libtui_a_SOURCES += tui/views/sql.c
libtui_a_SOURCES += tui/views/list.c tui/views/list.h
