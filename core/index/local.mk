libcore_a_SOURCES += \
	%D%/mark.c %D%/mark.h \
	%D%/mark_sort.c %D%/mark_sort.h \
	%D%/packer.c %D%/packer.h \
	%D%/pyramid.c %D%/pyramid.h \
	%D%/summarizer.c %D%/summarizer.h \
	%D%/sweep.c %D%/sweep.h \
	%D%/tail.c %D%/tail.h \
	%D%/tally.c %D%/tally.h \
	%D%/track.c %D%/track.h \
	%D%/varint.h
