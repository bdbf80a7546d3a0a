#!/usr/bin/env bash
# In C++, an inlined static function is shown under the name of the function that holds it. It has
# no linkage name, so binutils' addr2line gives the symbol table's name for it, and cmd__addr2line
# (util/addr2line.c) takes that.
# shellcheck source=regress/reproducers/user/stacks.sh
. "$(dirname "$0")/stacks.sh"
need g++

cat >app.cc <<'EOF'
LINKAGE inline __attribute__((always_inline)) void helper()
{ for (volatile long i = 0; i < 100000000; i = i + 1); }
__attribute__((noinline)) void work() { helper(); }
int main() { work(); }
EOF
# A perf that has libdw for lines uses addr2line only where that fails, as under --symfs.
printf '[addr2line]\nstyle = addr2line\n' >config

# innermost LINKAGE: the commonest innermost function.
innermost() {
	g++ -O1 -g -DLINKAGE="$1" -o app app.cc
	record_stacks ./app
	PERF_CONFIG=config chains --inline | sed 's/[(<].*//' | most_common
}

control "an inline function" helper "$(innermost '')"
check "a static inline function" helper "$(innermost static)"
