#!/usr/bin/env bash
# A hunt on subjects that show their edges, or that a sanitizer watches.
# shellcheck source=base/tests/support/common.sh
. "$SRCDIR/base/tests/support/common.sh"
need afl-clang-fast llvm-symbolizer

# It passes builtin's answers on, with a branch for some of the names in them.
cat >filter.c <<'END'
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static volatile int sink = INT_MAX;
static void spoil(char *name) { if (*name) *name = 'X'; }
static void overflow(void) { sink++; sink--; }
static void read_past(void) { sink = ((volatile char *)malloc(4))[4]; }
static void look(char *line)
{
	if (strstr(line, "vmlinux")) sink--, sink++;
	if (strstr(line, "\tlib")) sink -= 2, sink += 2;
	if (getenv("SPOILS") && strstr(line, "\tunverified") && strstr(line, "\tapp"))
		spoil(strstr(line, "\tapp") + 1);
	if (getenv("REPORTS")) overflow(), sink = INT_MAX;
	if (getenv("REPORTS") && strstr(line, "\tmod")) read_past();
}
int main(int count, char **words)
{
	char line[4096] = "\"$RESOLVER\" resolve --data-addresses";
	while (*++words) strcat(strcat(line, " "), *words);
	for (FILE *answers = popen(line, "r"); fgets(line, sizeof(line), answers); fputs(line, stdout))
		look(line);
}
END
echo '__attribute__((weak)) void __sanitizer_cov_pcs_init(void) {}' | clang -x c -c -o hook.o -
echo -fsanitize-coverage=pc-table >options
AFL_QUIET=1 AFL_DONT_OPTIMIZE=1 AFL_LLVM_INSTRUMENT=LLVMNATIVE afl-clang-fast @options filter.c hook.o -o guided
export RESOLVER=$SYMRIG
hunt=("$SYMRIG" hunt --subject "cmd:$PWD/guided \"\$@\"" --no-catalogue --seed 1 -j 1)

echo "scenarios that reach new edges are kept, and reach them again in the next hunt"
exits 0 "${hunt[@]}" --count 16 -o kept
reached=$(grep 'edges reached' out)
[[ $reached =~ ^[1-9][0-9]*\ of\ .*\ and\ [2-9]\ scenarios ]] || fail "$reached"
same "$(head -qn 1 kept/corpus/* | uniq)" "symrig-tape 1"
exits 0 "${hunt[@]}" --count 1 -o kept
has out "$reached"
exits 0 "${hunt[@]}" --count 16 --blind -o blind
has out "${reached%%,*}, and 0 scenarios"
echo "symrig-tape 9" >kept/corpus/later.tape
exits 2 "${hunt[@]}" --count 1 -o kept
has err "later.tape:1: expected 'symrig-tape 1'"

echo "a finding names the functions that ran for it and not for its control"
scenario=('scenario 2' 'program app build-id=none' 'func app' 'exec app' record 'sample app' 'provide file app')
mkdir shard
printf '%s\n' "${scenario[@]}" >shard/unverified.scn
SPOILS=1 exits 1 "${hunt[@]}" -o named --merge shard
same "$(grep -h 'Ran only' named/*.scn)" "# Ran only for it: spoil"

echo "a sanitizer's report is a finding, and one that is always there hides no other"
clang -g -fsanitize=address,undefined filter.c -o watched || skip "clang has no sanitizers"
printf '%s\n' 'scenario 2' 'kernel k' 'module mod' 'func mod' 'boot k' 'insmod mod' record 'sample mod' \
	'provide kallsyms' >shard/module.scn
for _ in first second; do
	REPORTS=1 exits 1 "$SYMRIG" hunt --subject "cmd:$PWD/watched \"\$@\"" -j 1 -o reported --merge shard
done
said=$(cat reported/*.scn | tr -d '\n#')
[[ $said = *"reports undefined behaviour at filter.c in overflow"* ]] || fail "$said"
[[ $said = *"reports heap-buffer-overflow in read_past, look"* ]] || fail "$said"
same "$(find reported -name '*.scn' | wc -l)" 2

echo "the report of a crash that the baseline lists is known"
mkdir -p catalogue/family crash
printf '%s\n' 'scenario 2' 'kernel k' 'module mod' 'func mod bind=weak' 'boot k' 'insmod mod' \
	'record format=pipe' 'sample mod' 'provide kallsyms' >catalogue/family/known-crash.scn
cp shard/module.scn crash
clang -g -fsanitize=address filter.c -o watched
export REPORTS=1 SYMRIG_CATALOGUE=catalogue
exits 0 "$SYMRIG" run --subject "cmd:$PWD/watched \"\$@\"" --baseline listed --update-baseline
exits 0 "$SYMRIG" hunt --subject "cmd:$PWD/watched \"\$@\"" --baseline listed -o aside --merge crash
has out "as known-crash"

echo "also if the sanitizer then exits, and sends no signal"
export ASAN_OPTIONS=abort_on_error=0:detect_leaks=0
exits 0 "$SYMRIG" hunt --subject "cmd:$PWD/watched \"\$@\"" --baseline listed -o exited --merge crash
has out "as known-crash"
