libtui_a_SOURCES += \
	%D%/chrome.c \
	%D%/chrome_samples.c \
	%D%/chrome_writer.c %D%/chrome_writer.h \
	%D%/export.c %D%/export.h \
	%D%/folded.c
