libcore_a_SOURCES += \
	%D%/scheduling.c %D%/scheduling.h \
	%D%/threads.c %D%/threads.h \
	%D%/waits.c %D%/waits.h
