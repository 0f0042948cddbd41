libimport_a_SOURCES += \
	%D%/cell.c %D%/cell.h \
	%D%/counters.c \
	%D%/intervals.c \
	%D%/legends.c \
	%D%/mapping.c %D%/mapping.h \
	%D%/names.c \
	%D%/phrase.c %D%/phrase.h \
	%D%/run_loops.c \
	%D%/samples.c \
	%D%/schemas.c %D%/schemas.h \
	%D%/signposts.c \
	%D%/table.h \
	%D%/types.c %D%/types.h \
	%D%/waits.c \
	%D%/words.c
