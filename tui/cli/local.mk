libtui_a_SOURCES += \
	%D%/budget.c %D%/budget.h \
	%D%/command.c %D%/command.h \
	%D%/markdown.c %D%/markdown.h \
	%D%/options.c %D%/options.h \
	%D%/printer.c %D%/printer.h \
	%D%/row.c %D%/row.h
