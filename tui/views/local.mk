libtui_a_SOURCES += \
	%D%/views.c

include tui/views/calltree/local.mk
include tui/views/events/local.mk
include tui/views/memory/local.mk
include tui/views/source/local.mk
include tui/views/sql/local.mk
include tui/views/threads/local.mk
include tui/views/timeline/local.mk
include tui/views/why/local.mk
