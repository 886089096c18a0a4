#!/bin/bash
# Judges the commit that is checked out in a compiler's repository, for `git bisect run`.
# docs/compare.md says how to use it. Set these variables, or change their defaults.
suite=${SUITE:-$HOME/offbench}
good=${GOOD:-$HOME/llvm-good/bin/clang} # a build of the good commit
tried=${TRIED:-$PWD/build/bin/clang}
config=${CONFIG:-clang-nvptx}
program=${PROGRAM:-reduce}

ninja -C build || exit 125
make -C "$suite" CONFIG="$config" PROGRAMS="$program" LABEL=good CC="$good" || exit 125
make -C "$suite" CONFIG="$config" PROGRAMS="$program" LABEL=tried CC="$tried" || exit 125
run=$(mktemp -d) || exit 125
"$suite/offbench" run --no-build --config "$config-good,$config-tried" --output "$run" \
    --program "$program" --variant "${VARIANT:-plain}" --size "${SIZE:-67108864}"
exec "$suite/offbench" compare "$run" --base "$config-good" --bisect "$@"
