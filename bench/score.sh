#!/usr/bin/env bash
# CPU time of `postedit score` beside the tools that it replaces, which this installs.
# Needs Python 3 with venv, and the reference data. Arguments choose lines of the table by name.
set -euo pipefail
cd "$(dirname "$0")/.."
peers="${POSTEDIT_PEERS:-target/peers}"
if [ ! -x "$peers/bin/sacrebleu" ]; then
  python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet sacrebleu==2.6.0 bleuscore==0.2.0 cer==1.2.0 rapidfuzz==4.0.1
fi
cargo build --quiet --locked --release
"$peers/bin/python" bench/score.py target/release/postedit "${POSTEDIT_DATA:-../shared/data}/metrics" "$@"
