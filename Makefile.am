# Each top folder is a library. They link in the order tui, import, core, so core cannot call the others.

AM_CPPFLAGS = -I$(srcdir) -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE \
	$(filter-out -D_XOPEN_SOURCE=%,$(DEPENDENCY_CFLAGS)) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-missing-field-initializers $(WERROR)
ARFLAGS = cr

bin_PROGRAMS = lanescope
lanescope_SOURCES = tui/main.c
lanescope_LDADD = $(noinst_LIBRARIES) $(DEPENDENCY_LIBS)

noinst_LIBRARIES = libtui.a libimport.a libcore.a

# Each folder lists its own files, and includes its subfolders.
libcore_a_SOURCES = data/embedded.h
libimport_a_SOURCES =
libtui_a_SOURCES =
include core/local.mk
include import/local.mk
include tui/local.mk

# What is built into the program

embedded_files = data/allocations.sql data/demo.swift data/kdebug.codes data/migrate_1.sql \
	data/schema.sql data/summary.sql data/views.sql
nodist_libcore_a_SOURCES = generated/embedded.c generated/version.c
EXTRA_PROGRAMS =
CLEANFILES = $(nodist_libcore_a_SOURCES) $(EXTRA_PROGRAMS)
EXTRA_DIST = $(embedded_files) data/embed.sh CHANGELOG.md README.md docs run

generated/embedded.c: $(embedded_files) data/embed.sh Makefile
	$(AM_V_GEN)$(MKDIR_P) generated && \
	(cd $(srcdir) && sh data/embed.sh $(embedded_files)) > $@.new && mv $@.new $@

generated/version.c: $(libcore_a_SOURCES) $(libimport_a_SOURCES) $(embedded_files)
	$(AM_V_GEN)$(MKDIR_P) generated && \
	printf '#include "data/embedded.h"\nconst char embedded_importer_version[] = "%s";\n' \
	    "$$(cat $^ | cksum)" > $@.new && mv $@.new $@

include tests/local.mk

# The manual. What comes from the program's tables is committed, so installing runs no new program.

dist_man_MANS = data/lanescope.1
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = data/completion/lanescope
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = data/completion/_lanescope
nobase_doc_DATA = README.md CHANGELOG.md docs/demo.svg $(wildcard $(srcdir)/docs/*/*.md)

.PHONY: manual picture
manual: tests/libsupport.a tests/tui/commands/manual_test
	@$(AM_TESTS_ENVIRONMENT) UPDATE_EXPECTED=1 tests/tui/commands/manual_test

picture: lanescope
	./lanescope demo -o demo.db
	./lanescope render --color --size 110x32 --keys ')<Enter>:goto 3.7<Enter>jjj' demo.db > demo.txt
	python3 $(srcdir)/docs/picture.py < demo.txt > $(srcdir)/docs/demo.svg
	rm demo.db demo.txt

# For .ci/install-check, which tries what distcheck installed once the sources are gone.
installcheck-local:
	'$(DESTDIR)$(bindir)/lanescope' --version
	test -z '$(KEEP_INSTALLED)' || cp -R '$(prefix)' '$(KEEP_INSTALLED)'
