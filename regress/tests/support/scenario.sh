#!/usr/bin/env bash
# usage: scenario.sh FILE
# One catalogue scenario as a test of builtin, with its variations. It is skipped if this build
# lacks a library that the scenario itself needs.
set -euo pipefail

results=$("$SYMRIG" run --vary --format tap "$1") || code=$?
echo "$results"
[ -n "${code:-}" ] || ! grep -q '^ok 1 .* # SKIP' <<<"$results" || exit 77
exit "${code:-0}"
