libtui_a_SOURCES += \
	%D%/command.c %D%/command.h \
	%D%/options.c %D%/options.h \
	%D%/printer.c %D%/printer.h \
	%D%/row.c %D%/row.h
