libimport_a_SOURCES += \
	%D%/decode.c \
	%D%/folder.c %D%/folder.h \
	%D%/folder_builder.c %D%/folder_builder.h \
	%D%/inflate.c %D%/inflate.h \
	%D%/line_splitter.c %D%/line_splitter.h \
	%D%/lines.c %D%/lines.h \
	%D%/lines_ahead.c %D%/lines_ahead.h \
	%D%/read_ahead.c \
	%D%/source.c %D%/source.h \
	%D%/tar.c \
	%D%/unpack.c %D%/unpack.h \
	%D%/zip.c
