#!/bin/bash
# Builds the programs of one family in the current folder, and asks llvm-symbolizer about them.
#
#   compile_dwarf.sh macho|clang|gcc|rust
#
# For each build it prints "NAME UUID SYMBOLS...", where each of SYMBOLS is a path for --symbols, and
# writes NAME.chains, with a line "OFFSET|FUNCTION|FILE|LINE" for each call at each address.
# ADDRESSES is how many of those it takes at most. Exits 77 if a tool is missing.
set -euo pipefail
programs=$(dirname "$0")/programs
runtime='_mh_execute_header|^_start$|^_init$|^_fini$|tm_clones|_dtors_|frame_dummy'
mkdir -p built

# Debian keeps the tools that have no version in their name beside the real clang.
clang=$(command -v clang) || exit 77
PATH=$PATH:$(dirname "$(readlink -f "$clang")")

need() {
    for tool; do
        command -v "$tool" >/dev/null || exit 77
    done
}

# Bytes of the functions, evenly spread. Mach-O's symbols have no sizes, so the last is overshot.
addresses() {
    llvm-nm -nS --radix=d --defined-only "$1" 2>/dev/null | awk -v most="${ADDRESSES:-1500}" -v runtime="$runtime" '
        open { size[count] = $3 ~ /^[tT]$/ ? $1 - start[count] : 400; open = 0 }
        ($3 ~ /^[tT]$/ || $4 ~ /^_Z/ && $3 == "W") && $4 !~ runtime {
            start[++count] = $1; size[count] = $2; open = $2 == 0
        }
        END {
            for (i = 1; i <= count; i++) total += size[i]
            for (i = 1; i <= count; i++)
                for (at = 0; at < size[i]; at += 1 + int(total / most)) printf "%.0f\n", start[i] + at
        }' | sort -nu
}

# describe NAME UUID LOAD_ADDRESS SYMBOLS...
describe() {
    addresses "built/$1" >"$1.addresses"
    llvm-symbolizer --no-demangle --obj="built/$1" <"$1.addresses" |
        awk -v list="$1.addresses" -v base="$3" '
            BEGIN { getline address <list }
            $0 == "" { getline address <list; next }
            {
                name = $0; getline; split($0, place, ":")
                if (name != "??")
                    printf "%d|%s|%s|%d\n", address - base, name, place[2] ? place[1] : "", place[2]
            }' >"$1.chains"
    echo "$1 $2 ${*:4}"
}

# macho NAME ARCHITECTURE SOURCE FLAG...
macho() {
    clang --target="$2-apple-macos11" -O2 -fno-stack-protector -fno-exceptions -nostdinc -w "${@:4}" \
        -c "$programs/$3" -o "$1.o"
    ld64.lld -arch "$2" -platform_version macos 11.0 11.0 -dead_strip -o "built/$1" "$1.o"
    dsymutil "built/$1"
}

# describe_macho NAME SYMBOLS...
describe_macho() {
    describe "$1" "$(llvm-dwarfdump --uuid "built/$1" | cut -d' ' -f2)" $((1 << 32)) "${@:2}"
}

# describe_elf NAME SYMBOLS...
describe_elf() {
    local id base
    id=$(llvm-readelf -n "built/$1" | sed -n 's/.*Build ID: //p')
    base=$(llvm-readelf -l "built/$1" | awk '$1 == "LOAD" && !seen++ { print $3 }')
    describe "$1" "${id:0:32}" $((base)) "built/$1" "${@:2}"
}

# elf NAME COMPILER SOURCE FLAG...
elf() {
    "$2" -O2 -ffunction-sections -Wl,--gc-sections,--build-id=sha1 "${@:4}" "$programs/$3" -o "built/$1"
}

need llvm-nm llvm-symbolizer llvm-readelf llvm-objcopy
case $1 in
macho)
    need ld64.lld dsymutil llvm-lipo llvm-dwarfdump python3
    macho arm64 arm64 shapes.cpp -std=c++17 -gdwarf-4
    macho x86_64 x86_64 hash.c -gdwarf-4
    mkdir -p built/both.dSYM/Contents/Resources/DWARF
    llvm-lipo -create built/{arm64,x86_64}.dSYM/Contents/Resources/DWARF/* \
        -output built/both.dSYM/Contents/Resources/DWARF/both
    python3 -m zipfile -c built/both.zip built/both.dSYM
    python3 -m zipfile -c built/thin.zip built/{arm64,x86_64}.dSYM
    describe_macho arm64 built/{arm64.dSYM,arm64,both.dSYM,both.zip,thin.zip}
    describe_macho x86_64 built/{x86_64.dSYM,both.dSYM,both.zip,thin.zip}
    ;;
clang)
    need ld.lld
    elf clang-5 clang shapes.cpp -std=c++17 -gdwarf-5 -fuse-ld=lld -fno-exceptions
    elf clang-4 clang hash.c -gdwarf-4 -fuse-ld=lld -no-pie
    elf clang-lines clang hash.c -gline-tables-only -gdwarf64 -fuse-ld=lld
    describe_elf clang-5
    describe_elf clang-4
    describe_elf clang-lines
    ;;
gcc)
    need gcc g++
    elf gcc-5 g++ shapes.cpp -gdwarf-5
    elf gcc-4 gcc hash.c -gdwarf-4
    elf gcc-lto g++ shapes.cpp -gdwarf-5 -flto
    llvm-objcopy --only-keep-debug --compress-debug-sections=zlib built/gcc-5 built/apart
    gcc -O2 -ffunction-sections -Wl,--gc-sections,--build-id=sha1 -gdwarf-5 -gz=zlib \
        "$programs/hash.c" -o built/gcc-packed
    describe_elf gcc-5 built/apart
    describe_elf gcc-4
    describe_elf gcc-lto
    describe_elf gcc-packed
    ;;
rust)
    rustc --version >/dev/null 2>&1 || exit 77
    MAKEFLAGS="" rustc -O -g -C prefer-dynamic -C link-arg=-Wl,--build-id=sha1 "$programs/words.rs" -o built/rust
    describe_elf rust
    ;;
esac
