libimport_a_SOURCES += \
	%D%/cell.h \
	%D%/counters.c \
	%D%/intervals.c \
	%D%/mapping.c %D%/mapping.h \
	%D%/names.c \
	%D%/samples.c \
	%D%/schemas.c %D%/schemas.h \
	%D%/signposts.c \
	%D%/table.h \
	%D%/types.c %D%/types.h
