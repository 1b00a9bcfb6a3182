#!/usr/bin/env bash
# Runs the differential client without the driver layer and with it, and compares all that it prints.
set -euo pipefail

if (($# < 4)) || [[ $1 != --sim && $1 != --gpu ]]; then
    echo "usage: $0 --sim|--gpu BUILD_FOLDER STEPS SEED..." >&2
    exit 2
fi
run=(timeout 600 "$2/bin/gpushim" run)
if [[ $1 == --sim ]]; then run+=(--sim); fi
client=$2/layer/differential steps=$3
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for seed in "${@:4}"; do
    # The engine needs two threads. A small ring makes the copies go round it.
    export GPUSHIM_THREADS=$((2 + seed % 5)) GPUSHIM_STAGING=$((seed % 2 ? 4 : 128))M
    "${run[@]}" --driver keep -- "$client" "$seed" "$steps" >"$scratch/alone" || true
    "${run[@]}" --driver layer -- "$client" "$seed" "$steps" >"$scratch/layer" || true
    # A report makes every call take another path through the layer.
    "${run[@]}" --driver layer --report -- "$client" "$seed" "$steps" >"$scratch/reported" 2>"$scratch/report" || true
    GPUSHIM_SMALLEST_COPY=1 "${run[@]}" --driver layer -- "$client" "$seed" "$steps" >"$scratch/smallest" || true
    for side in layer reported smallest; do diff "$scratch/alone" "$scratch/$side"; done
    staged=$(awk '/sped up$/ { copies += $4 } END { print copies + 0 }' "$scratch/report")
    if [[ $(tail -n 1 "$scratch/alone") != 'done' ]] || ((staged < steps / 10)); then
        echo "seed $seed proves nothing: $staged copies were sped up, and it ends with:" >&2
        tail -n 3 "$scratch/alone" >&2
        exit 1
    fi
    echo "seed $seed: $steps steps agree; $(grep -c ' = [1-9]' "$scratch/alone") gave an error, $staged went through the engine"
done
