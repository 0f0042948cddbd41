libimport_a_SOURCES += \
	%D%/evaluate.c \
	%D%/expression.c %D%/expression.h \
	%D%/instrument.c \
	%D%/kdebug_rows.c %D%/kdebug_rows.h \
	%D%/operand.c %D%/operand.h \
	%D%/package.c %D%/package.h \
	%D%/package_file.c %D%/package_file.h \
	%D%/pattern.c %D%/pattern.h \
	%D%/plots.c \
	%D%/rows.c \
	%D%/schema.c %D%/schema.h \
	%D%/signpost_rows.c \
	%D%/stored.c %D%/stored.h \
	%D%/token.c %D%/token.h
