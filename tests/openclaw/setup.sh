#!/bin/sh
# Installs what the Gateway tests need, all inside this folder: OpenClaw, and Node 24 unless this Node is new enough.
set -eu
cd "$(dirname "$0")"

if [ -z "${TEST_NODE24:-}" ] && [ ! -x .cache/node/bin/node ]; then
  if node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major == 24 && minor >= 16 ? 0 : 1)'; then
    mkdir -p .cache/node/bin
    ln -sf "$(command -v node)" "$(command -v npm)" .cache/node/bin/
  elif command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$PWD/.cache/node" --override-channels --channel conda-forge "nodejs>=24.16,<25"
  else
    echo "OpenClaw needs Node 24.16. Run this under that Node, set TEST_NODE24 to its path, or install micromamba." >&2
    exit 1
  fi
fi

# OpenClaw's install scripts refuse older versions of Node, and the tests need nothing that they do.
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
