#!/usr/bin/env bash
# builtin passes the whole catalogue under every variation.
# shellcheck source=regress/tests/support/common.sh
. "$SRCDIR/regress/tests/support/common.sh"

exits 0 "$SYMRIG" run --vary
# A variation that would change an answer is left out, so make sure that each still runs.
for variation in slide load-address pipe directory byte-order mmap sample-order; do
	grep -qE "\+$variation +pass" out || fail "no scenario passed as $variation"
done
