#!/bin/sh
# The Python package's tests. `make test-python` sets the path for them.
exec "${PYTHON:-python3}" -B -m pytest --quiet -rs -p no:cacheprovider "$(dirname "$0")" "$@"
