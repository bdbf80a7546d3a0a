#!/usr/bin/env bash
# Output that several threads make, in several batches, loses, repeats and swaps nothing.
# shellcheck source=base/tests/support/common.sh
. "$SRCDIR/base/tests/support/common.sh"

# Each sample has three frames.
printf '%s\n' 'scenario 1' 'program app' 'func a' 'func b' 'func c' 'exec app' 'record' \
	'sample a+1 b c count=17000' 'sample c+2 a b count=9000' 'provide file app' >many.scn
"$SYMRIG" gen many.scn -o bundle >/dev/null
resolve=("$SYMRIG" resolve -i bundle/perf.data --symfs bundle/symfs)

exits 0 "${resolve[@]}"
cmp <(cut -f 1-10 out) <(cut -f 1-10 bundle/truth.tsv)
exits 0 "${resolve[@]}" --format summary
grep -Eq ' 17000 .* a$' out || fail "$(cat out)"
grep -Eq ' 9000 .* c$' out || fail "$(cat out)"

# A large kallsyms is parsed in the background, and the kernel's frames wait for it. They must still
# get the code that was there at their time.
{
	printf '%s\n' 'scenario 2' 'kernel vmlinux'
	seq -f 'func kernel_function_%g' 9000
	printf '%s\n' 'program app' 'func a' 'boot vmlinux' 'exec app' 'record' \
		'register old at=0xffffffffc0100000' 'sample kernel_function_7 a' 'sample old a' \
		'unregister old' 'register new at=0xffffffffc0100000' 'sample new a' \
		'sample kernel_function_8999 a count=3000' 'provide kallsyms in=cache' 'provide file app'
} >kernel.scn
"$SYMRIG" gen kernel.scn -o kernel >/dev/null
cached=$(find kernel -type f -name kallsyms)
resolve=("$SYMRIG" resolve -i kernel/perf.data --symfs kernel/root --buildid-dir kernel/buildid)

exits 0 "${resolve[@]}"
cmp <(cut -f 1-6,8,9 out) <(cut -f 1-6,8,9 kernel/truth.tsv)
echo 'this is no symbol' >>"$cached"
exits 0 "${resolve[@]}"
has err "line $(wc -l <"$cached"): expected"
lacks out kernel_function
