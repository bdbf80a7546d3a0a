#!/usr/bin/env bash
# A program keeps its assembler's labels, and .L2 takes the samples of the function around it.
# dso__load_sym_internal (util/symbol-elf.c) leaves such labels out only for the kernel and modules.
# shellcheck source=regress/reproducers/common.sh
. "$(dirname "$0")/../common.sh"
need_x86_64

# Which symbol perf meets first depends on its tree's shape, so the function has many labels.
cat >app.c <<'EOF'
#define LOOP for (volatile long i = 0; i < 20000000; i++);
int main(void) { LOOP LOOP LOOP LOOP LOOP LOOP LOOP LOOP }
EOF

# profile GCC-OPTION...
profile() {
	gcc -O1 "$@" -o app app.c
	record ./app
	samples | awk '$2 ~ /^\.L/ { n++ } END { if (NR) print n ? "labels" : "functions" }'
}

control "without labels" functions "$(profile)"
check "with -Wa,-L" functions "$(profile -Wa,-L -Wl,--discard-none)"
