libtui_a_SOURCES += \
	%D%/browse.c %D%/browse.h \
	%D%/browse_baseline.c %D%/browse_baseline.h \
	%D%/catalog.c %D%/catalog.h \
	%D%/dispatch.c %D%/dispatch.h \
	%D%/import.c \
	%D%/info.c \
	%D%/inspect.h \
	%D%/record.c %D%/record.h \
	%D%/sql.c
