libimport_a_SOURCES += \
	%D%/arguments.c \
	%D%/chrome.c %D%/chrome.h \
	%D%/events.c \
	%D%/importer.h \
	%D%/own_members.c \
	%D%/stacks.c
