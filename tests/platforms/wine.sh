#!/usr/bin/env bash
# Installs the wheel into Windows' Python under Wine, in build/windows, and runs under_wine.py against it.
set -euo pipefail
cd "$(dirname "$0")/../.."
bin=${BIN:-.venv/bin}
home=$PWD/build/windows

for program in wine micromamba; do
    command -v "$program" >/dev/null || { echo "This needs $program." >&2; exit 2; }
done
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase=n,b"

if [ ! -e "$home/ready" ]; then
    # Python 3.12 crashes Wine 8.
    micromamba create -q -y -p "$home/python" --platform win-64 -c conda-forge python=3.11
    rm -rf "$home/python/lib"  # Windows would take it for Lib.
    "$bin/python" -m pip install --quiet --target "$home/uv" uv
    wine winecfg -v win10 </dev/null 2>&1 | cat
    touch "$home/ready"
fi

rm -rf "$home/wheel"
"$bin/python" -m build --quiet --wheel --no-isolation --outdir "$home/wheel"
# Unlike pip, uv judges a requirement's markers by the platform that it installs for.
"$home/uv/bin/uv" pip install --quiet --system-certs --python "$bin/python" --reinstall-package ruledsl \
    --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --target "$home/python/Lib/site-packages" "$home"/wheel/*.whl

WINDOWS_PYTHON=$home/python/python.exe "$bin/pytest" -q tests/platforms/under_wine.py "$@"
