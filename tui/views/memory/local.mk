libtui_a_SOURCES += \
	%D%/columns.c %D%/columns.h \
	%D%/draw.c \
	%D%/state.h \
	%D%/view.c
