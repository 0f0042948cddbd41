libtui_a_SOURCES += \
	%D%/event_list.c %D%/event_list.h \
	%D%/instance_diff.c %D%/instance_diff.h \
	%D%/signpost_list.c %D%/signpost_list.h \
	%D%/view.c %D%/view.h
