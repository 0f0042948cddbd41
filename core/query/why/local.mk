libcore_a_SOURCES += \
	%D%/causes.c %D%/causes.h \
	%D%/holder.c %D%/holder.h \
	%D%/path.c %D%/path.h \
	%D%/reel.c %D%/reel.h \
	%D%/subjects.c %D%/subjects.h
