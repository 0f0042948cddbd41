libimport_a_SOURCES += \
	%D%/header.c %D%/header.h \
	%D%/process.c %D%/process.h \
	%D%/spindump.c %D%/spindump.h \
	%D%/syntax.c %D%/syntax.h \
	%D%/trees.c %D%/trees.h
