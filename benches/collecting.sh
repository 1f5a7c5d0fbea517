#!/usr/bin/env bash
# Times three ways through the same commits of a Maven project, one after another: rtscope from a cold cache,
# Ekstazi, and the procedure of Dini et al. (2016). Run it on an idle machine, with the project's libraries
# downloaded. It runs the project's code.
set -euo pipefail

[ $# -ge 3 ] || { echo "usage: $0 REPO UNTIL COMMITS [EVERY]" >&2; exit 2; }
repository=$1 until=$2 count=$3
# All tests run only at every so many commits, as they take about as long at each.
every=${4:-20}
# Ekstazi records nothing of a project in the temporary folder, and then runs every test.
work=$(mktemp -d "$PWD/rtscope-bench.XXXXXX")
trap 'rm -rf "$work"' EXIT

git clone --quiet "$repository" "$work/clone"
until=$(git -C "$repository" rev-parse "$until")
mapfile -t commits < <(git -C "$work/clone" rev-list --first-parent --no-merges --reverse -n "$count" "$until")

# Prints the milliseconds that a command takes.
timed() {
    local began
    began=$(date +%s%3N)
    "$@" >"$work/log" 2>&1 || { tail "$work/log" >&2; return 1; }
    echo $(($(date +%s%3N) - began))
}

# Without the checks that rtscope leaves out too.
maven() {
    mvn --batch-mode --quiet --file "$work/clone/pom.xml" -Dmaven.test.failure.ignore -DfailIfNoTests=false \
        -Drat.skip -Denforcer.skip -Danimal.sniffer.skip -Djacoco.skip "$@"
}

rtscope=$(RTSCOPE_CACHE=$work/cache timed "${RTSCOPE:-rtscope}" collect "$repository" \
    --last "$count" --until "$until" --no-merges --study "$work/study.db")
echo "rtscope: $((rtscope / 1000)) s"
# The floor is the time that the selected tests take by themselves, one after another.
"${RTSCOPE:-rtscope}" report commits --study "$work/study.db" --technique file --format json |
    python3 -c 'import json, sys; print("Its tests:", sum(row["selected_ms"] or 0 for row in json.load(sys.stdin)) // 1000, "s")'

ekstazi=0
for commit in "${commits[@]}"; do
    git -C "$work/clone" checkout --quiet --force "$commit"
    took=$(timed maven org.ekstazi:ekstazi-maven-plugin:5.3.0:select test)
    ekstazi=$((ekstazi + took))
    grep -rqs --include='*.clz' ' _ ' "$work/clone" || { echo "Ekstazi recorded nothing in $work" >&2; exit 1; }
done

all=0 sampled=0
for ((at = 0; at < ${#commits[@]}; at += every)); do
    git -C "$work/clone" checkout --quiet --force "${commits[at]}"
    git -C "$work/clone" clean --quiet -dfx
    build=$(timed maven test-compile)
    tests=$(timed maven test)
    all=$((all + build + tests)) sampled=$((sampled + 1))
done
# Ekstazi stands in for TestTube.
paper=$((all * ${#commits[@]} / sampled + 2 * ekstazi))

compare() {
    awk -v name="$1" -v it="$2" -v ours="$rtscope" \
        'BEGIN { printf "%s: %d s, %.1f times as long\n", name, it / 1000, it / ours }'
}
compare Ekstazi "$ekstazi"
compare "Build, all tests ($sampled commits, scaled) and two selective runs" "$paper"
