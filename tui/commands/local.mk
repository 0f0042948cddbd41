libtui_a_SOURCES += \
	%D%/browse.c %D%/browse.h \
	%D%/browse_baseline.c %D%/browse_baseline.h \
	%D%/catalog.c %D%/catalog.h \
	%D%/dispatch.c %D%/dispatch.h \
	%D%/import.c \
	%D%/info.c \
	%D%/inspect.h \
	%D%/record.c %D%/record.h \
	%D%/recorder_process.c %D%/recorder_process.h \
	%D%/self_test.c %D%/self_test.h \
	%D%/sql.c
