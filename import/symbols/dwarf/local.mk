libimport_a_SOURCES += \
	%D%/child.c %D%/child.h \
	%D%/entries.c %D%/entries.h \
	%D%/library.c %D%/library.h \
	%D%/lines.c %D%/lines.h \
	%D%/lookup.c %D%/lookup.h \
	%D%/names.c %D%/names.h \
	%D%/outline.c %D%/outline.h \
	%D%/ranges.c %D%/ranges.h
