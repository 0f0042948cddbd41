libcore_a_SOURCES += \
	%D%/finder.h \
	%D%/findings.c %D%/findings.h \
	%D%/intervals.c \
	%D%/launch.c \
	%D%/memory.c \
	%D%/opening.c %D%/opening.h \
	%D%/recording.c \
	%D%/stalls.c \
	%D%/sums.c %D%/sums.h \
	%D%/work.c
