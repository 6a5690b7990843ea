#!/usr/bin/env bash
# Converts one large TMX with postedit and with Translate Toolkit, and prints CPU time and memory.
# Usage: bench/convert.sh [MEGABYTES]. Translate Toolkit needs about ten times that in memory.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo build --release --locked -p postedit
python3 -m venv "$work/peer"
"$work/peer/bin/pip" install --quiet translate-toolkit
"$work/peer/bin/python" bench/convert.py "${1:-500}" "$work" target/release/postedit
