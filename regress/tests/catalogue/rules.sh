#!/usr/bin/env bash
# Every scenario tells its story, asserts something, and always gives the same bytes.
# shellcheck source=regress/tests/support/common.sh
. "$SRCDIR/regress/tests/support/common.sh"

files=("$SRCDIR"/fixtures/catalogue/*/*.scn)
same "$(basename -a "${files[@]}" | sort | uniq -d)" ''
same "$(grep -h '^title ' "${files[@]}" | sort | uniq -d)" ''
same "$(grep -L '^title .' "${files[@]}")" ''
same "$(grep -L '^# .' "${files[@]}")" ''

exits 0 "$SYMRIG" list
same "$(wc -l <out)" ${#files[@]}

while IFS=': ' read -r file _ control _; do
	[ "$control.scn" != "${file##*/}" ] || fail "$file is its own control"
	compgen -G "$SRCDIR/fixtures/catalogue/*/$control.scn" >/dev/null ||
		fail "$file: there is no scenario $control"
done < <(cd "$SRCDIR/fixtures/catalogue" && grep -H '^control ' -- */*.scn)

# --keep writes what gen does, for every scenario in one run.
exits 0 "$SYMRIG" run --quiet --keep first
exits 0 "$SYMRIG" run --quiet --keep second --jobs 1
exits 0 diff -r --no-dereference first second
exits 0 "$SYMRIG" gen call-chain -o alone
exits 0 diff -r --no-dereference alone first/call-chain

same "$(grep -LP '\t(name|none|either)\t(fact|convention)\t' first/*/truth.tsv)" ''
