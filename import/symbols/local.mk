libimport_a_SOURCES += \
	%D%/macho.c %D%/macho.h \
	%D%/symbol_files.c %D%/symbol_files.h \
	%D%/symbol_table.c %D%/symbol_table.h \
	%D%/symbolicate.c %D%/symbolicate.h

include import/symbols/demangle/local.mk
