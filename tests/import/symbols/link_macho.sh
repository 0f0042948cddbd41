#!/bin/sh
# Links one program for two architectures in the current folder, with LLVM's tools. For each ARCH:
#   ARCH, ARCH.dSYM, ARCH.stripped    and `universal`, which holds both
#   ARCH.uuid, ARCH.nm                what LLVM itself reads from it
# Exits 77 if a tool is missing.
set -eu

# Debian keeps the tools that have no version in their name beside the real clang.
clang=$(command -v clang) || exit 77
PATH=$PATH:$(dirname "$(readlink -f "$clang")")
for tool in ld64.lld dsymutil llvm-nm llvm-lipo llvm-strip llvm-dwarfdump; do
    command -v "$tool" >/dev/null || exit 77
done

{
    echo 'int f0(int x) { return x; }'
    i=1
    while [ $i -le 40 ]; do
        [ $((i % 2)) = 0 ] || printf 'static '
        echo "int f$i(int x) { return f$((i - 1))(x) * $((i * i * i)) + $i; }"
        i=$((i + 1))
    done
    echo 'int main(void) { return f40(1); }'
} >program.c

for arch in arm64 x86_64; do
    clang --target=$arch-apple-macos11 -g -fno-stack-protector -c program.c -o $arch.o
    ld64.lld -arch $arch -platform_version macos 11.0 11.0 -o $arch $arch.o
    dsymutil $arch
    llvm-strip -x $arch -o $arch.stripped
    llvm-dwarfdump --uuid $arch | cut -d' ' -f2 | tr -d - >$arch.uuid
    llvm-nm -n --defined-only $arch | grep -v _mh_execute_header >$arch.nm
done
llvm-lipo -create arm64 x86_64 -output universal
