#!/bin/sh
# Prints C that defines each FILE as a string: data/a-b.sql becomes embedded_a_b_sql.
# Usage: embed.sh FILE...
set -eu

for file in "$@"; do
    name=embedded_$(basename "$file" | tr '.-' '__')
    echo "extern const char ${name}[];"
    echo "const char ${name}[] = {"
    od -An -v -to1 "$file" | sed "s/ *\([0-7][0-7][0-7]\)/'\\\\\1',/g"
    echo "0};"
done
