libcore_a_SOURCES += \
	%D%/annotation.c %D%/annotation.h \
	%D%/files.c %D%/files.h \
	%D%/search.c %D%/search.h
