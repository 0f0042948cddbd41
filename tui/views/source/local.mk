libtui_a_SOURCES += \
	%D%/callers.c \
	%D%/columns.c %D%/columns.h \
	%D%/details.c \
	%D%/listing.c \
	%D%/source.c \
	%D%/study.c %D%/study.h \
	%D%/syntax.c %D%/syntax.h
