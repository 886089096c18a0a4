#!/bin/sh
# Builds what suite.toml compares: clang-nvptx, the same again, and two that do a tenth more work.
set -eu
cd "$(dirname "$0")/../../.."

# Takes a label, a flag for handicap.c, and the functions that it then wraps.
handicapped() {
    label=$1
    stem=$PWD/build/handicap-$label
    cc -std=c11 -O2 -D_GNU_SOURCE -fPIC -I. "$2" -c harness/tests/verdicts/handicap.c -o "$stem.o"
    ar rcs "$stem.a" "$stem.o"
    shift 2
    make CONFIG=clang-nvptx LABEL="$label" \
        EXTRA_CFLAGS="-Wno-unused-command-line-argument -Wl$(printf ',--wrap=%s' "$@"),$stem.a"
}

make CONFIG=clang-nvptx
make CONFIG=clang-nvptx LABEL=again
handicapped busy -ULARGER_PROBLEM case_sample case_launch cupti_collect
handicapped larger -DLARGER_PROBLEM case_measure case_time_on_device cases_control_of
