# All of kaggle-environments takes gigabytes, and ConnectX needs little of it:
#   python -m venv .venv
#   .venv/bin/pip install jsonschema requests
#   .venv/bin/pip install --no-deps kaggle-environments==1.33.3
# On Windows, `.venv/bin` is `.venv\Scripts`, here and below.
name: connectx
python: .venv/bin/python
command: python play.py {seed} {replay} {paths}
