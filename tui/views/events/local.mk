libtui_a_SOURCES += \
	%D%/column_list.c %D%/column_list.h \
	%D%/drill.c %D%/drill.h \
	%D%/event_list.c %D%/event_list.h \
	%D%/event_rows.c %D%/event_rows.h \
	%D%/group_changes.c %D%/group_changes.h \
	%D%/group_list.c %D%/group_list.h \
	%D%/group_rows.c %D%/group_rows.h \
	%D%/steps.c %D%/steps.h \
	%D%/view.c
