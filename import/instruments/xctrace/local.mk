libimport_a_SOURCES += \
	%D%/details.c %D%/details.h \
	%D%/elements.c %D%/elements.h \
	%D%/export.c \
	%D%/exports.h \
	%D%/items.c %D%/items.h \
	%D%/stacks.c \
	%D%/table_loader.c %D%/table_loader.h \
	%D%/tags.c %D%/tags.h \
	%D%/toc.c %D%/toc.h \
	%D%/values.c \
	%D%/witnesses.c %D%/witnesses.h \
	%D%/xctrace.c %D%/xctrace.h \
	%D%/xml.c %D%/xml.h \
	%D%/xml_scanner.c %D%/xml_scanner.h
