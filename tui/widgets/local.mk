libtui_a_SOURCES += \
	%D%/change_columns.c %D%/change_columns.h \
	%D%/list.c %D%/list.h \
	%D%/pane.c %D%/pane.h \
	%D%/pane_rows.c \
	%D%/tab_strip.c %D%/tab_strip.h \
	%D%/wording.c %D%/wording.h
