libimport_a_SOURCES += \
	%D%/entities.c \
	%D%/generics.c \
	%D%/names.c \
	%D%/operands.c \
	%D%/parser.h \
	%D%/print.c \
	%D%/rules.c \
	%D%/stack.c \
	%D%/swift.c \
	%D%/tree.h \
	%D%/types.c
