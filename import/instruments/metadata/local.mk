libimport_a_SOURCES += \
	%D%/bundle.c %D%/bundle.h \
	%D%/form.c %D%/form.h \
	%D%/keyed.c %D%/keyed.h \
	%D%/listed_symbols.c %D%/listed_symbols.h \
	%D%/plist.c %D%/plist.h \
	%D%/signature.c %D%/signature.h \
	%D%/symbol_archive.c %D%/symbol_archive.h \
	%D%/symbols.c %D%/symbols.h
