#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Ubuntu 22.04's own Python is too old, so uv fetches one.
set -euo pipefail
cd "$(dirname "$0")"
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends libseccomp2 python3-pip
python3 -m pip install --target /opt/uv uv
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python "$(cat python-version)" /opt/riskgrader
/opt/uv/bin/uv pip install --python /opt/riskgrader --link-mode copy --compile-bytecode -r requirements.txt
