# shellcheck shell=bash
# symrig reduce on scenarios, with stand-in subjects.
# shellcheck source=base/tests/support/common.sh
. "$SRCDIR/base/tests/support/common.sh"
# shellcheck source=regress/tests/support/subjects.sh
. "$SRCDIR/regress/tests/support/subjects.sh"
# shellcheck source=regress/tests/support/reducing.sh
. "$SRCDIR/regress/tests/support/reducing.sh"

loses_work=$(altered 's/\twork\t[^\t]*/\t[unknown]\t-/')
cat >big.scn <<'END'
scenario 1
title Much goes on
source a private report
machine arm64 cpus=4
library libother.so
    func other
program app path=/home/alice/app build-id=0123456789abcdef link=lld
    func main
    section .text.hot
    func work size=0x123
exec app pid=7
mmap libother.so
record compress=none fields=cpu,raw
    sample other main
    fork 8
    sample work+0x21 main count=3 pid=8
    exit pid=8
provide file app libother.so
END
cp big.scn original

# Nothing is left that the failure does not need, however many run at once.
exits 0 "$SYMRIG" reduce big.scn -s "$loses_work" -o small.scn --control
same "$(story small.scn)" 'program app;func work;exec app;record;sample work;provide file app'
has small.scn 'title Much goes on'
has small.scn 'source a private report'
has err 'found no control'
exits 0 "$SYMRIG" reduce big.scn -s "$loses_work" -j 1
cmp out small.scn
exits 0 "$SYMRIG" reduce - -s "$loses_work" <big.scn
cmp out small.scn
exits 0 "$SYMRIG" run small.scn
exits 1 "$SYMRIG" run small.scn -s "$loses_work"

# An input is never changed, and a file is replaced only when asked.
exits 2 "$SYMRIG" reduce big.scn -s "$loses_work" -o big.scn --force
has err 'is an input'
exits 2 "$SYMRIG" reduce big.scn -s "$loses_work" -o small.scn
has err 'add --force'
cmp big.scn original

# What does not fail gets a message and no file.
exits 2 "$SYMRIG" reduce big.scn -s builtin -o none.scn
has err 'does not fail on big.scn'
exits 2 "$SYMRIG" reduce big.scn -s "$loses_work" --sample 0 -o none.scn
has err 'does not fail on that sample'
exits 2 "$SYMRIG" reduce big.scn --test false -o none.scn
has err 'does not exit 0'
exits 2 "$SYMRIG" reduce big.scn --test ./absent -o none.scn
has err 'does not start'
exits 2 "$SYMRIG" reduce big.scn -s builtin --sample 9 -o none.scn
has err 'it has 4'
exits 2 "$SYMRIG" reduce big.scn -o none.scn
exits 2 "$SYMRIG" reduce big.scn -s builtin --expect main -o none.scn
exits 2 "$SYMRIG" reduce big.scn -s builtin --sample 0 --depth 1 -o none.scn
has err 'goes with a recording'
exits 2 "$SYMRIG" reduce absent -s builtin -o none.scn
# This subject goes by a name, so no other name will do.
exits 2 "$SYMRIG" reduce big.scn -s "$loses_work" --anonymize -o none.scn
has err 'goes away with other names'
[ ! -e none.scn ] || fail "none.scn was written"

loses_all=$(altered '1!s/^\(\([^\t]*\t\)\{7\}\)[^\t]*\t[^\t]*/\1[unknown]\t-/')
exits 0 "$SYMRIG" reduce big.scn -s "$loses_all" --sample 1 --anonymize -o anonymous.scn
same "$(story anonymous.scn)" \
	'program prog1;func func1;exec prog1;record;sample func1;provide file prog1'
lacks anonymous.scn private

# If it must, anonymizing keeps the order of names: this test wants the sample in the first file.
printf '%s\n' 'scenario 1' 'library zebu' 'func other' 'library ibex' 'func work' 'mmap zebu' 'mmap ibex' \
	'record' 'sample work' 'provide file zebu ibex' >sorted.scn
# shellcheck disable=SC2016
exits 0 "$SYMRIG" reduce sorted.scn --anonymize \
	--test 'set -- symfs/srv/*; [ $# = 2 ] && grep -qw "${1#symfs}" truth.tsv'
lacks out zebu

# The fault stays the same: the caller's lost name is not traded for anything simpler.
exits 0 "$SYMRIG" reduce big.scn -s "$(altered '/^[0-9]*\t1\t/s/\tmain\t[^\t]*/\t[unknown]\t-/')"
has out 'sample other main'

# A wrong name stays another function's, although this subject would make one up.
# shellcheck disable=SC2016
exits 0 "$SYMRIG" reduce big.scn --sample 1 -s 'cmd:name=main; grep -qs main "$SYMRIG_SYMFS"/*/app "$SYMRIG_SYMFS"/*/*/app || name=made_up
'"'$SYMRIG'"' resolve "$@" | sed "s/\twork\t/\t$name\t/"'
has out 'gives main'

# An outside test gets the scenario and its files. A control differs by one step.
# shellcheck disable=SC2016
stand_in check.sh 'grep -q link=lld "$1" && grep -q "func work" big.scn && test -s perf.data'
exits 0 "$SYMRIG" reduce big.scn --test ./check.sh -o tested.scn --control
same "$(story tested.scn)" 'program app link=lld;func work;exec app;record;sample work'
has tested.scn 'control tested-control'
same "$(story tested-control.scn)" 'program app;func work;exec app;record;sample work'

# An address of arm's kernel is not taken to x86-64, where it would be a process's.
printf '%s\n' 'scenario 2' 'machine arm' 'kernel vmlinux' 'boot vmlinux' record \
	'register code at=0xbf000100' 'sample code' >arm.scn
exits 0 "$SYMRIG" reduce arm.scn -s "$(altered '/\tbf000100\t/s/\tcode\t/\tother\t/')" -o placed.scn
has placed.scn 'machine arm'

# With the user's expectation, builtin can be the subject, and the evidence stays.
exits 0 "$SYMRIG" reduce big.scn -s builtin --sample 1 --expect main -o claimed.scn
same "$(story claimed.scn)" \
	'program app;func main;func work;exec app;record;sample work name=main;provide file app'
has claimed.scn 'builtin fails this scenario'

# The best so far is kept at the deadline, and on a signal.
exits 0 "$SYMRIG" reduce big.scn --test 'sleep 0.6' --time 1 -j 1 -o timed.scn
has timed.scn 'stopped early'
exits 0 "$SYMRIG" run timed.scn
stand_in stalls.sh "[ ! -e '$PWD/ran' ] || { touch '$PWD/stalled'; sleep 60; }; touch '$PWD/ran'"
"$SYMRIG" reduce big.scn --test ./stalls.sh -o stopped.scn 2>err &
wait_until test -e stalled
kill -TERM $!
exits 143 finish $!
has stopped.scn 'stopped early'
exits 0 "$SYMRIG" run stopped.scn

# No real kernel has its entry trampoline past the end of its code.
printf '%s\n' 'scenario 2' 'kernel k' 'func work' 'label _entry_trampoline' 'func entry' 'boot k' \
	'record trampolines' 'sample work' 'provide kallsyms' >trampoline.scn
exits 0 "$SYMRIG" reduce trampoline.scn \
	-s "cmd:! grep -qa _trampoline \"\$SYMRIG_INPUT\" || kill -SEGV \$\$; '$SYMRIG' resolve \"\$@\""
grep -A 1 'label _entry_trampoline' out | grep -q func || fail "$(cat out)"

# Nor does it generate code where a module is loaded.
printf '%s\n' 'scenario 2' 'kernel k' 'func main' 'module m' 'func work' 'boot k' record \
	'insmod m at=0xffffffffc0000000' 'rmmod m' 'register prog at=0xffffffffc0000000' 'sample main' >reused.scn
exits 0 "$SYMRIG" reduce reused.scn --test "[ \$(grep -c at=0xffffffffc0000000 \"\$1\") = 2 ]"
has out rmmod
