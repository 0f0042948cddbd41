libtui_a_SOURCES += \
	%D%/answer.c %D%/answer.h \
	%D%/chart.c \
	%D%/notes.c \
	%D%/panes.c \
	%D%/question.c %D%/question.h \
	%D%/state.h \
	%D%/tables.c \
	%D%/view.c \
	%D%/words.c
