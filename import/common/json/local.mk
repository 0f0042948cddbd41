libimport_a_SOURCES += \
	%D%/document.c %D%/document.h \
	%D%/extent.c %D%/extent.h \
	%D%/parser.c %D%/parser.h \
	%D%/reader.c %D%/reader.h \
	%D%/splitter.c %D%/splitter.h \
	%D%/values.c %D%/values.h
