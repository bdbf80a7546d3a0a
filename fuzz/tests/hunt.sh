#!/usr/bin/env bash
# symrig hunt, on builtin and on a subject with one planted fault.
# shellcheck source=base/tests/support/common.sh
. "$SRCDIR/base/tests/support/common.sh"
# shellcheck source=regress/tests/support/subjects.sh
. "$SRCDIR/regress/tests/support/subjects.sh"

echo "builtin passes"
exits 0 "$SYMRIG" hunt --seed 1 --count 200 -o clean
has out "200 scenarios"
has out "0 findings"
same "$(ls clean)" ""

echo "a fault is found, reduced, and saved once however often it shows"
faulty=$(altered 's/\tbpf_prog_[0-9]*\t/\tintruder\t/')
hunt=("$SYMRIG" hunt --subject "$faulty" --seed 1 --count 60)
exits 1 "${hunt[@]}" --no-catalogue -j 2 -o found
has out "1 finding,"
grep -Eq '^new +([2-9]|[1-9][0-9]+)  found/bpf-other-name-' out || fail "$(cat out)"
has found/*.scn "# Got: intruder"
[ "$(grep -cvE '^(#|$)' found/*.scn)" -le 8 ] || fail "$(cat found/*.scn)"
exits 1 "$SYMRIG" run found --subject "$faulty"
exits 0 "$SYMRIG" run found

echo "the file says how to draw it again"
read -ra again < <(sed -n 's/^# Drawn as: symrig //p' found/*.scn)
"$SYMRIG" "${again[@]}" >drawn.scn
exits 1 "$SYMRIG" run drawn.scn --subject "$faulty"

echo "a seed repeats on any number of threads, and earlier findings stay as they are"
exits 1 "${hunt[@]}" --no-catalogue -j 1 -o repeated
diff -r found repeated
echo "# a note" >>repeated/"$(ls repeated)"
exits 1 "${hunt[@]}" --no-catalogue -o repeated
has out "again"
has repeated/*.scn "# a note"

echo "a fault that shows in two ways is one finding, also when the hunt goes on later"
two_ways=("$SYMRIG" hunt --seed 3 --count 60 --no-catalogue -o ways/ --subject
	"$(altered 's/\tbpf_prog_[0-9]*[02468]\t/\t[unknown]\t/; s/\tbpf_prog_[0-9]*\t/\tintruder\t/')")
for _ in first second; do
	exits 1 "${two_ways[@]}"
	has out "1 finding,"
	has out "and 1 alike"
	same "$(find ways -name '*.scn' | wc -l) $(find ways/alike -name '*.scn' | wc -l)" "2 1"
done

echo "all hangs are one finding, and only the first and the finding are waited out"
hanging="cmd:'$SYMRIG' resolve --data-addresses \"\$@\" >rows; ! grep -q bpf_prog_ rows ||
	{ echo >>'$PWD/hangs'; sleep 1.5; echo >>'$PWD/waits'; sleep 100; }; cat rows"
exits 1 "$SYMRIG" hunt --subject "$hanging" --timeout 2 --seed 1 --count 60 --no-catalogue -j 1 -o hung
has out "1 finding,"
has hung/*.scn "still running after 2 s"
[ $(($(wc -l <waits) * 2)) -lt "$(wc -l <hangs)" ] || fail "$(wc -l waits hangs)"

echo "a failure counts only if the old subject passes that frame"
exits 0 "${hunt[@]}" --against "$faulty" -o no-news
has out "no worse than before"
quitter="$(altered '2!b; d'); exit 3"
exits 0 "$SYMRIG" hunt --seed 1 --count 10 --subject "$quitter" --against "$quitter" -o no-news
exits 1 "$SYMRIG" hunt --seed 1 --count 60 --subject "$(altered 's/\tbpf_prog_[0-9]*\t/\tintruder\t/;
	s/\tjit_f[0-9]*\t/\tintruder\t/')" --against "$faulty" -o news
same "$(basename -a news/*.scn | cut -d- -f1 | sort -u)" jit

echo "what the baseline lists is set aside, but not what merely fails the catalogue"
mkdir -p catalogue/family
cp found/*.scn catalogue/family/old-news.scn
SYMRIG_CATALOGUE=catalogue exits 1 "${hunt[@]}" -o fresh
has out "1 finding,"
SYMRIG_CATALOGUE=catalogue exits 0 "$SYMRIG" run --subject "$faulty" --baseline listed --update-baseline
SYMRIG_CATALOGUE=catalogue exits 0 "${hunt[@]}" --baseline listed -o aside
has out "as old-news"
same "$(ls aside)" known
SYMRIG_CATALOGUE=catalogue exits 1 "${hunt[@]}" -o aside

echo "a known failure does not hide a regression that looks like it"
cp found/*.scn catalogue/family/passed-before.scn
SYMRIG_CATALOGUE=catalogue exits 1 "${hunt[@]}" --baseline listed -o hidden

echo "the findings of several hunts merge by cause"
exits 1 "$SYMRIG" hunt --subject "$faulty" -o merged --merge found repeated clean
has out "1 finding,"
same "$(grep -h 'Drawn as' merged/*.scn)" "$(grep -h 'Drawn as' found/*.scn)"
exits 2 "$SYMRIG" hunt -o merged --merge missing
has err "missing: no such folder"

echo "shards share a seed's scenarios out"
# tried NAME OPTION...: the file NAME gets a checksum of each recording that the subject was shown.
tried() {
	exits 0 "$SYMRIG" hunt --seed 1 --no-catalogue -o shards "${@:2}" --subject \
		"cmd:cat \"\$2\" \"\$2\"/data* 2>/dev/null | cksum >>'$PWD/$1'; '$SYMRIG' resolve --data-addresses \"\$@\""
}
tried whole --count 20
tried first --count 10 --shard 1/2
tried second --count 10 --shard 2/2
same "$(sort -u whole | wc -l) $(wc -l <first) $(wc -l <second)" "20 10 10"
same "$(sort first second)" "$(sort whole)"

echo "bad usage"
exits 2 "$SYMRIG" hunt
has err "-o DIR"
exits 2 "$SYMRIG" hunt -o x --shard 3/2
has err "--shard takes I/N"
exits 2 "$SYMRIG" hunt -o drawn.scn
has err "Not a directory"

echo "a finding keeps the name of which it says what it demangles to"
mkdir mangled
printf '%s\n' 'scenario 2' 'program app' 'func _Z4workv demangled=work' \
	'exec app' 'record' 'sample 0x10' 'provide file app' >mangled/a.scn
stand_in invents "'$SYMRIG' resolve \"\$@\" |
	if [ \$SYMRIG_DEMANGLE = 1 ]; then sed 's/\t\[unknown\]\t-/\tother\t0x1/'; else cat; fi"
exits 1 "$SYMRIG" hunt --subject "cmd:./invents \"\$@\"" --no-catalogue -o kept --merge mangled
has kept/*.scn 'func _Z4workv demangled=work'

echo "a crash is not taken for a known one because of a trait that it does not need"
mkdir -p crashes/family elsewhere
# stripped NAME RECORD-OPTION [LINE]
stripped() {
	printf '%s\n' 'scenario 2' "${3:-}" 'program app strip' 'func work' 'exec app' "record $2" \
		'sample work' 'provide file app' >"crashes/family/$1.scn"
}
stripped in-file format=file
stripped in-pipe format=pipe 'control in-file'
printf '%s\n' 'scenario 2' 'kernel k' 'boot k' 'record format=pipe' 'register prog' 'sample prog' \
	>elsewhere/bpf.scn
stand_in fragile "rows=\$('$SYMRIG' resolve \"\$@\")
	case \$(od -An -j8 -N1 -tu1 \"\$2\")\$rows in *bpf*|\ \ 16*no-symbol*) kill -SEGV \$\$ ;; esac
	echo \"\$rows\""
fragile=(--subject "cmd:exec ./fragile \"\$@\"" --baseline fragile.txt)
SYMRIG_CATALOGUE=crashes exits 0 "$SYMRIG" run "${fragile[@]}" --update-baseline
has fragile.txt 'in-pipe script crash'
SYMRIG_CATALOGUE=crashes exits 1 "$SYMRIG" hunt "${fragile[@]}" -o apart --merge elsewhere
has apart/*.scn register

echo "a report with no frames, as in a container, does not make all such crashes one"
mkdir frameless
printf '%s\n' 'scenario 2' 'kernel k' 'boot k' 'record format=pipe' 'register prog' 'sample prog' \
	>frameless/bpf.scn
printf '%s\n' 'scenario 2' 'program app strip' 'func work' 'exec app' record 'sample work' \
	'provide file app' >frameless/stripped.scn
stand_in reports "rows=\$('$SYMRIG' resolve \"\$@\")
	case \$(od -An -j8 -N1 -tu1 \"\$2\")\$rows in \ \ 16*bpf*|*no-symbol*)
		echo '==1==ERROR: AddressSanitizer: SEGV on unknown address' >&2 ;;
	esac
	[ \"\$SYMRIG_DEMANGLE\" = 1 ] || [ -z \"\$FRAMES\" ] || echo '  #0 0x10 in read_name a.c:1' >&2
	echo \"\$rows\""
exits 1 "$SYMRIG" hunt --subject "cmd:./reports \"\$@\"" --no-catalogue -o two --merge frameless
has out "2 findings"

echo "and its reduction may lead to the report that has them"
mkdir framed
sed 's/^kernel k/&\nfunc _Z4workv demangled=work/' frameless/bpf.scn >framed/bpf.scn
FRAMES=1 exits 1 "$SYMRIG" hunt --subject "cmd:./reports \"\$@\"" --no-catalogue -o one --merge framed
has one/*.scn "SEGV in read_name"

echo "a failure that misses a run is still found, and one that never comes back is counted"
stand_in flaky "echo >>'$PWD/runs'
	'$SYMRIG' resolve \"\$@\" | if [ \$(wc -l <'$PWD/runs') \$PASSES 2 ]; then cat; else sed 's/\tprog\t/\tother\t/'; fi"
flaky=("$SYMRIG" hunt --subject "cmd:$PWD/flaky \"\$@\"" --no-catalogue -j 1)
PASSES=-eq exits 1 "${flaky[@]}" -o mostly --merge framed
has out "1 finding,"
rm runs
PASSES=-ge exits 1 "${flaky[@]}" -o once --merge framed
has out "1 failure did not come back"
