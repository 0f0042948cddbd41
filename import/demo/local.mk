libimport_a_SOURCES += \
	%D%/blocks.c %D%/blocks.h \
	%D%/demo.c %D%/demo.h \
	%D%/script.c %D%/script.h \
	%D%/stage.c %D%/stage.h
