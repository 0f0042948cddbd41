libcore_a_SOURCES += \
	%D%/scheduling.c %D%/scheduling.h \
	%D%/threads.c %D%/threads.h \
	%D%/wait_kind.c %D%/wait_kind.h \
	%D%/waits.c %D%/waits.h
