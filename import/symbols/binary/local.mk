libimport_a_SOURCES += \
	%D%/elf.c %D%/elf.h \
	%D%/extent.c %D%/extent.h \
	%D%/macho.c %D%/macho.h \
	%D%/object.c %D%/object.h \
	%D%/symbol_table.c %D%/symbol_table.h
