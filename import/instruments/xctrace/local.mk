libimport_a_SOURCES += \
	%D%/details.c %D%/details.h \
	%D%/elements.c %D%/elements.h \
	%D%/export.c \
	%D%/exports.h \
	%D%/intake.c %D%/intake.h \
	%D%/items.c %D%/items.h \
	%D%/pages.c %D%/pages.h \
	%D%/repeats.c %D%/repeats.h \
	%D%/stacks.c \
	%D%/tags.c %D%/tags.h \
	%D%/toc.c %D%/toc.h \
	%D%/values.c \
	%D%/xctrace.c %D%/xctrace.h \
	%D%/xml.c %D%/xml.h
