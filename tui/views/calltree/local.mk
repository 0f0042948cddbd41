libtui_a_SOURCES += \
	%D%/actions.c \
	%D%/chains.c \
	%D%/choosing.c \
	%D%/columns.c %D%/columns.h \
	%D%/flame.c \
	%D%/frame.c \
	%D%/outline.c %D%/outline.h \
	%D%/surgery.c \
	%D%/tree.c \
	%D%/tree_state.c %D%/tree_state.h \
	%D%/view.h \
	%D%/weights.c %D%/weights.h \
	%D%/whereabouts.c
