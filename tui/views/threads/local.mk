libtui_a_SOURCES += \
	%D%/states.c %D%/states.h \
	%D%/view.c \
	%D%/waits.c %D%/waits.h
