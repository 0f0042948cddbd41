libcore_a_SOURCES += \
	%D%/threads.c %D%/threads.h \
	%D%/waits.c %D%/waits.h
