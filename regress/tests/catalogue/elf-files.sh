#!/usr/bin/env bash
# binutils and elfutils, which share no code with our writers, accept every generated ELF file.
# shellcheck source=regress/tests/support/common.sh
. "$SRCDIR/regress/tests/support/common.sh"
need readelf eu-elflint

exits 0 "$SYMRIG" run --quiet --keep bundles
find bundles -type f -name '*.ko.gz' -exec gzip -d {} +
! command -v xz >/dev/null || find bundles -type f -name '*.ko.xz' -exec xz -d {} +
! command -v zstd >/dev/null || find bundles -type f -name '*.ko.zst' -exec zstd -dq {} +

# Many scenarios share a file, and one copy of each will do.
mapfile -t files < <(LC_ALL=C grep -rlaP '^\x7fELF' bundles | sort | xargs -d '\n' sha256sum |
	awk '!seen[$1]++' | cut -c 67-)
[ ${#files[@]} -ge 100 ] || fail "only ${#files[@]} ELF files were found"

for file in "${files[@]}"; do
	exits 0 readelf -a "$file"
	[ ! -s err ] || fail "readelf -a $file: $(cat err)"
	case $file in
	*/jitted-*.so) continue ;; # perf inject --jit leaves their note outside any segment
	*/debug | *.debug) exits 0 eu-elflint --gnu-ld --debuginfo "$file" ;;
	*) exits 0 eu-elflint --gnu-ld "$file" ;;
	esac
done
