libcore_a_SOURCES += core/schema.c core/schema.h
test_programs += tests/core/untrusted_test
libtui_a_SOURCES += tui/cli/catalog.c tui/cli/catalog.h
bench_programs += tests/bench/terminal_bench
tests_libsupport_a_SOURCES += \
	tests/manual/completion.c \
	tests/manual/man.c \
	tests/manual/manual.c tests/manual/manual.h \
	tests/manual/markdown.c \
	tests/support/emulator.c tests/support/emulator.h \
	tests/support/pty.c tests/support/pty.h

# The manual. What comes from the program's tables is committed, so installing runs no new program.

dist_man_MANS = data/lanescope.1
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = data/completion/lanescope
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = data/completion/_lanescope
doc_DATA = $(wildcard $(srcdir)/docs/*.md)

.PHONY: manual picture
manual: tests/libsupport.a tests/tui/manual_test
	@$(AM_TESTS_ENVIRONMENT) UPDATE_EXPECTED=1 tests/tui/manual_test

picture: lanescope
	./lanescope demo -o demo.db
	./lanescope render --color --size 110x32 --keys ')<Enter>:goto 3.7<Enter>jjj' demo.db > demo.txt
	python3 $(srcdir)/docs/picture.py < demo.txt > $(srcdir)/docs/demo.svg
	rm demo.db demo.txt

# For .ci/install-check, which tries what distcheck installed once the sources are gone.
installcheck-local:
	'$(DESTDIR)$(bindir)/lanescope' --version
	test -z '$(KEEP_INSTALLED)' || cp -R '$(prefix)' '$(KEEP_INSTALLED)'
