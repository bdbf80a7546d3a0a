# shellcheck shell=bash
# symrig reduce against perf 6.1: the flagships, padded, and bugs that lie close together.
# shellcheck source=regress/tests/support/common.sh
. "$SRCDIR/regress/tests/support/common.sh"
# shellcheck source=regress/tests/support/subjects.sh
. "$SRCDIR/regress/tests/support/subjects.sh"
# shellcheck source=regress/tests/support/reducing.sh
. "$SRCDIR/regress/tests/support/reducing.sh"

perf=$(perf_at 6.1) || skip "perf 6.1 is not here"

for file in relocation/function-sections modules/module-only-in-cache kcore/module-reloaded-kcore; do
	file=$SRCDIR/fixtures/catalogue/$file.scn
	size=$(statements "$file" | wc -l)
	padded "$file" >padded.scn
	same "$(statements padded.scn | wc -l)" $((size + 1000))
	exits 0 "$SYMRIG" reduce padded.scn -s "$perf" -o small.scn --force
	change=$(($(statements small.scn | wc -l) - size))
	[ "${change#-}" -le 3 ] || fail "$file came back $change lines longer"
	exits 0 "$SYMRIG" run small.scn
	exits 1 "$SYMRIG" run small.scn -s "$perf"
done
# Without `installed`, perf would fail without kcore too, by another bug.
has small.scn 'provide kallsyms kcore'

# perf loses the stubs of a PLT with no entry size, and also those of a program with no function.
reduce_bundle plt-lld -s "$perf"
has plt-lld.scn 'plt-entsize=0'

# A jitdump, which perf can't read, does not stand in for another failure.
printf '%s\n' 'scenario 1' 'program app ibt' 'func main' 'plt puts' 'exec app' 'record' 'compile fast' \
	'sample fast' 'sample puts@plt count=2' 'provide file app' 'provide jitdump' >jitted.scn
reduce_bundle jitted.scn -s "$perf"
has jitted.scn 'sample puts@plt'

# The walk-through in the manual, as it is written.
mkdir bin
ln -s "$SYMRIG" bin/symrig
stand_in bin/perf "exec '$perf' \"\$@\""
# shellcheck disable=SC2016
block() { sed -n '/^```'"$1"'$/,/^```$/{/^```/!p}' "$SRCDIR/docs/reproducing.md"; }
block sh >walk.sh
block scenario >shown.scn
PATH=$PWD/bin:$PATH exits 0 bash -e walk.sh
same "$(story report/module-section.scn)" "$(story shown.scn)"
exits 0 "$SYMRIG" run report/module-section-control.scn -s "$perf"
