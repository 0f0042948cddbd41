libtui_a_SOURCES += \
	%D%/view.c
