libtui_a_SOURCES += \
	%D%/abridge.c %D%/abridge.h \
	%D%/chip.c %D%/chip.h \
	%D%/grid.c %D%/grid.h \
	%D%/input.c %D%/input.h \
	%D%/sheet.c %D%/sheet.h \
	%D%/signals.c %D%/signals.h \
	%D%/style.c %D%/style.h \
	%D%/terminal.c %D%/terminal.h \
	%D%/width.c %D%/width.h
