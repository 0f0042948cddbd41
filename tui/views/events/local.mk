libtui_a_SOURCES += \
	%D%/comparison.c %D%/comparison.h \
	%D%/event_list.c %D%/event_list.h \
	%D%/signpost_list.c %D%/signpost_list.h \
	%D%/view.c
