#!/usr/bin/env bash
# Makes up studies of the paper's size and of ten times that in FOLDER, and prints what deriving their measures takes.
# It needs GNU time, and $RTSCOPE built with the feature bench.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
rtscope=${RTSCOPE:-rtscope}
mkdir -p "$1"
for size in paper:1:1 commits:10:1 tests:1:10; do
    IFS=: read -r name commits tests <<<"$size"
    study=$1/$name.db
    "$rtscope" bench synthesise "$study" --commits "$commits" --tests "$tests"
    echo -n "$name: $(($(wc -c <"$study") / 1000000)) MB on disk, "
    for _ in 1 2 3 4 5; do
        { command time -f '%e s, %M KiB of memory' "$rtscope" report measures --study "$study" \
            --suite mwt,rgt,rgt-b,rgt-c,rgt-d,sgt >/dev/null; } 2>&1
    done | sort -n | sed -n 3p
done
