libtui_a_SOURCES += \
	%D%/columns.c \
	%D%/draw.c \
	%D%/pages.c %D%/pages.h \
	%D%/state.h \
	%D%/view.c %D%/view.h
