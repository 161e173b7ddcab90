#!/bin/bash
# Plays back output of benchdnn 3.11.1. The problem, its last argument, chooses which.
echo "$* ${ONEDNN_VERBOSE:+verbose}" >> calls.txt
case "${*: -1}" in
  2)
    echo "0:SKIPPED (Data type not supported) (0 ms) __REPRO: --mode=P --eltwise 2"
    echo "tests:1 passed:0 skipped:1 mistrusted:0 unimplemented:0 invalid_arguments:0 failed:0 listed:0"
    echo "total perf: min(ms):0 avg(ms):0"
    ;;
  3) kill -KILL $$ ;;
  4) exec sleep 600 ;;
  5)
    echo "driver: ERROR: unknown option: '--dt'; exiting..." >&2
    exit 2
    ;;
  *)
    echo "tests:1 passed:1 skipped:0 mistrusted:0 unimplemented:0 invalid_arguments:0 failed:0 listed:0"
    echo "total perf: min(ms):0.00244141 avg(ms):0.00545247"
    echo "total: 0.00s; create_pd: 0.00s (23%); create_prim: 0.00s (7%); fill: 0.00s (30%); execute: 0.00s (0%);"
    ;;
esac
